-- Starts a query on `traces`, the judged traces of two sides. Each stands for `weight` of its window.
-- With no $field, the side is the one given for its sample.
WITH chosen AS (
    SELECT
        unnest($sample_ids) AS sample_id, unnest($run_ids) AS run_id,
        unnest($weights) AS weight, unnest($sides) AS side
),
regrouped AS (
    SELECT unnest($contents::JSON::VARCHAR[]) AS content_hash, unnest($groups::JSON::VARCHAR[]) AS name
),
traces AS (
    SELECT
        CASE WHEN $field IS NULL THEN side ELSE coalesce(fields ->> $flat, fields ->> $nested) END AS side,
        weight, copy, coalesce(name, content_hash) AS group_name, verdict
    FROM chosen
    JOIN (
        SELECT sample_id, trace_id, content_hash, fields,
            if($system_is_judged, content_hash, coalesce(copy_key, content_hash)) AS copy
        FROM {stored.sampled_traces}
        WHERE sample_id IN (SELECT sample_id FROM chosen)
    ) AS sampled USING (sample_id)
    JOIN (
        SELECT run_id, trace_id, verdict FROM {verdicts} WHERE run_id IN (SELECT run_id FROM chosen)
    ) AS judged ON judged.run_id = chosen.run_id AND judged.trace_id = sampled.trace_id
    LEFT JOIN regrouped USING (content_hash)
)
