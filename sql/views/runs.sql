SELECT * EXCLUDE (rendering) FROM {stored.runs}
ANTI JOIN {_replaced} AS replaced USING (run_id)
