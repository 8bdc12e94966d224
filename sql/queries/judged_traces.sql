-- At most $most of the traces that these runs judged, at random, each with its verdict.
WITH chosen AS MATERIALIZED (
    SELECT sample_id, trace_id, verdict
    FROM (SELECT unnest($sample_ids) AS sample_id, unnest($run_ids) AS run_id)
    JOIN (
        SELECT run_id, trace_id, verdict FROM {stored.verdicts}
        WHERE run_id IN (SELECT unnest($run_ids))
    ) USING (run_id)
    ORDER BY md5(sample_id || trace_id)
    LIMIT $most
)
SELECT sampled.*, verdict
FROM (
    SELECT * FROM {stored.sampled_traces}
    WHERE sample_id IN (SELECT unnest($sample_ids)) AND content IS NOT NULL
) AS sampled
JOIN chosen USING (sample_id, trace_id)
