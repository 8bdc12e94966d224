SELECT sample_id, * EXCLUDE (sample_id) FROM {stored.sampled_traces}
