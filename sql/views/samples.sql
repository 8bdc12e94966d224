SELECT * FROM {stored.samples}
ANTI JOIN {_replaced} AS replaced USING (sample_id)
