-- The traces that an audit may draw, from the far end of the random queue (left_over.sql says why),
-- then the labelled traces that steer it. Labels from audits do not steer, so a larger audit of a
-- sample keeps a smaller one's draws.
WITH said AS MATERIALIZED (
    -- A score stands in for a confidence by its rank, from the end that passes.
    SELECT run_id, purpose, fingerprint, trace_id, content_hash, verdict, judged_at,
        if(score IS NULL, confidence, cume_dist() OVER (
            PARTITION BY fingerprint ORDER BY if(fails_below, -score, score)
        )) AS confidence
    FROM {verdicts}
    LEFT JOIN (
        SELECT fingerprint, (body ->> '$.cut_off.fails_below') = 'true' AS fails_below
        FROM {stored.versions}
    ) USING (fingerprint)
    WHERE mode = $mode AND purpose IN ('tuning', 'final_test', 'sample')
),
frame AS MATERIALIZED (
    SELECT trace_id, content_hash, verdict, confidence FROM said
    WHERE run_id = $run_id AND trace_id IN (
        SELECT trace_id FROM {stored.sampled_traces}
        WHERE sample_id = $sample_id AND content IS NOT NULL
    )
),
-- Other versions that judged nearly all of the sample.
voter AS (
    SELECT fingerprint FROM said SEMI JOIN frame USING (content_hash)
    WHERE fingerprint <> $fingerprint
    GROUP BY fingerprint
    HAVING count(DISTINCT content_hash) >= 0.9 * (SELECT count(DISTINCT content_hash) FROM frame)
),
votes AS (
    SELECT content_hash, avg(flagged) * (SELECT count(*) FROM voter) AS votes
    FROM (
        SELECT content_hash, arg_max(verdict = 'fail', judged_at)::INT AS flagged
        FROM said SEMI JOIN voter USING (fingerprint)
        GROUP BY content_hash, fingerprint
    )
    GROUP BY content_hash
),
known AS (
    SELECT DISTINCT ON (content_hash) said.trace_id, content_hash, verdict, confidence, label
    FROM said
    JOIN (SELECT content_hash, label FROM {current_labels} WHERE mode = $mode AND NOT apart)
        USING (content_hash)
    WHERE fingerprint = $fingerprint AND label IS NOT NULL
    ORDER BY judged_at DESC, said.trace_id, label
)
SELECT trace_id, verdict, confidence, votes, label
FROM (SELECT *, NULL AS label FROM frame UNION ALL SELECT * FROM known)
LEFT JOIN votes USING (content_hash)
LEFT JOIN {stored.kept_places} USING (trace_id)
ORDER BY label IS NOT NULL, {_queue_place} DESC, trace_id
