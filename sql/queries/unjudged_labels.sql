-- A sample's traces that a run left out because they were sealed, and what their labels say.
-- One whose reviewers are tied, or whose label is withdrawn or to re-check, has none but counts.
SELECT trace_id, CASE sign(lead) WHEN 1 THEN 'fail' WHEN -1 THEN 'pass' END
FROM (
    SELECT trace_id, content_hash, content IS NULL AS forgotten
    FROM {stored.sampled_traces} WHERE sample_id = $sample_id
)
LEFT JOIN (
    SELECT
        content_hash,
        sum(CASE label WHEN 'fail' THEN 1 WHEN 'pass' THEN -1 ELSE 0 END
            * (NOT implied OR definition_hash = $definition_hash)::INT) AS lead
    FROM {current_labels} WHERE mode = $mode GROUP BY content_hash
) USING (content_hash)
WHERE trace_id NOT IN (SELECT trace_id FROM {stored.verdicts} WHERE run_id = $run_id)
  AND (lead IS NOT NULL OR NOT forgotten)
