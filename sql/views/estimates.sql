-- A sample that the error rates do not fit would be drawn as a confident wrong number.
SELECT * REPLACE (CASE WHEN contradiction IS NULL THEN rate END AS rate) FROM {_headlines}
ANTI JOIN {_replaced} AS replaced USING (run_id)
