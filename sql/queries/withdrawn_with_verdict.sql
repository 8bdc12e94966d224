-- The blind imported labels of traces that have a verdict and no label left, oldest first.
SELECT mode, trace_id, reviewer, label
FROM {labels}
SEMI JOIN (
    SELECT mode, content_hash FROM {stored.verdicts} JOIN (SELECT run_id, mode FROM {stored.runs}) USING (run_id)
) USING (mode, content_hash)
ANTI JOIN {current_labels} USING (mode, trace_id)
WHERE withdrawn AND from_file AND NOT verdict_seen
ORDER BY label_id
