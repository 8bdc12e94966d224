-- A sample's traces that a run left out because they were sealed, and what their labels say.
SELECT count(*), count(label), count(*) FILTER (label = 'fail')
FROM (SELECT trace_id, content_hash FROM {stored.sampled_traces} WHERE sample_id = $sample_id)
JOIN (
    SELECT content_hash, CASE WHEN min(label) = max(label) THEN min(label) END AS label
    FROM {current_labels} WHERE mode = $mode GROUP BY content_hash
) USING (content_hash)
WHERE trace_id NOT IN (SELECT trace_id FROM {stored.verdicts} WHERE run_id = $run_id)
