SELECT sample_id, * EXCLUDE (sample_id, turns) FROM {stored.sampled_traces}
ANTI JOIN {_replaced} AS replaced USING (sample_id)
