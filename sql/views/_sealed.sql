-- Content on which no verdict may be computed or shown: an unspent test, the reserve, and
-- labels that wait for a split and so may yet join either.
SELECT DISTINCT label.mode, label.content_hash
FROM {current_labels} AS label
LEFT JOIN {splits} AS split USING (mode, trace_id)
LEFT JOIN {_spent_tests} AS spent ON spent.mode = label.mode AND spent.test_set = split.test_set
WHERE split.split = 'reserve'
   OR (split.split = 'test' AND spent.mode IS NULL)
   OR (split.split IS NULL AND NOT label.apart)
