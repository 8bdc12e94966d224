-- A window's sampled traces that no earlier draw could have taken, from the far end of the random
-- queue (left_over.sql says why), with what each of the runs said. A trace that was not judged is
-- sealed or forgotten.
WITH new AS (
    SELECT trace_id, content IS NULL AS forgotten,
        coalesce(time >= $since AND time < $until, true) AS within
    FROM {stored.sampled_traces}
    ANTI JOIN (
        SELECT trace_id, content_hash FROM {stored.sampled_traces}
        WHERE sample_id IN (SELECT unnest($earlier::VARCHAR[]))
    ) USING (trace_id, content_hash)
    WHERE sample_id = $sample_id
),
said AS (
    SELECT trace_id, map(list(run_id), list((verdict, score, confidence))) AS said
    FROM {verdicts} WHERE run_id IN (SELECT unnest($run_ids::VARCHAR[]))
    GROUP BY trace_id
)
SELECT trace_id, within, forgotten, said
FROM new
LEFT JOIN said USING (trace_id)
LEFT JOIN {stored.kept_places} USING (trace_id)
ORDER BY {_queue_place} DESC, trace_id
