-- Content on which no verdict may be computed or shown: an unspent test, the reserve, and
-- labels that wait for a split and so may yet join either. A trace whose labels were withdrawn
-- keeps its split, and so its seal. A sample may still hold such a trace as it was read before.
SELECT DISTINCT mode, unnest([label.content_hash, coalesce(old_hash, label.content_hash)]) AS content_hash
FROM (SELECT DISTINCT mode, trace_id, content_hash FROM {stored.labels}) AS label
LEFT JOIN (SELECT mode, trace_id, apart FROM {current_labels}) USING (mode, trace_id)
LEFT JOIN {stored.rereadings} USING (trace_id)
LEFT JOIN {splits} AS split USING (mode, trace_id)
LEFT JOIN (SELECT *, true AS spent FROM {_spent_tests}) USING (mode, test_set)
WHERE split.split = 'reserve'
   OR (split.split = 'test' AND spent IS NULL)
   OR (split.split IS NULL AND NOT apart)
