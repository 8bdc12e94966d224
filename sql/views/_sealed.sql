-- Content on which no verdict may be computed or shown: an unspent test, the reserve, and
-- labels that wait for a split and so may yet join either.
-- A sample may still hold such a trace as it was read before.
SELECT DISTINCT label.mode, unnest([label.content_hash, coalesce(old_hash, label.content_hash)]) AS content_hash
FROM {current_labels} AS label
LEFT JOIN {stored.rereadings} USING (trace_id)
LEFT JOIN {splits} AS split USING (mode, trace_id)
LEFT JOIN {_spent_tests} AS spent ON spent.mode = label.mode AND spent.test_set = split.test_set
WHERE split.split = 'reserve'
   OR (split.split = 'test' AND spent.mode IS NULL)
   OR (split.split IS NULL AND NOT label.apart)
