SELECT sample_id, * EXCLUDE (sample_id, turns, copy_key) FROM {stored.sampled_traces}
ANTI JOIN {_replaced} AS replaced USING (sample_id)
