SELECT * FROM {stored.estimates}
ANTI JOIN {_replaced} AS replaced USING (run_id)
