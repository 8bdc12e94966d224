-- Exact duplicates share the judge's errors, so with no group they count as one.
SELECT count(*), count(*) FILTER (verdict = 'fail'), count(*) FILTER (verdict IS NULL)
FROM (SELECT trace_id, verdict FROM {stored.verdicts} WHERE run_id = $run_id)
JOIN (
    SELECT trace_id, coalesce(group_id, content_hash) AS group_id
    FROM {stored.sampled_traces}
    WHERE sample_id = $sample_id
) USING (trace_id)
GROUP BY group_id
ORDER BY ALL
