-- Each side's groups, counted by their shape. A trace stands for `weight` traces of its window.
-- With no $field, the side is the one given for its sample.
WITH chosen AS (
    SELECT
        unnest($sample_ids) AS sample_id, unnest($run_ids) AS run_id,
        unnest($weights) AS weight, unnest($sides) AS side
),
traces AS (
    SELECT
        chosen.side, sample_id, weight, coalesce(group_id, content_hash) AS group_id,
        CASE WHEN $field IS NOT NULL THEN coalesce(fields ->> $flat, fields ->> $nested) END AS value,
        verdict
    FROM chosen
    JOIN (
        SELECT sample_id, trace_id, content_hash, group_id, fields FROM {stored.sampled_traces}
        WHERE sample_id IN (SELECT sample_id FROM chosen)
    ) AS sampled USING (sample_id)
    JOIN (
        SELECT run_id, trace_id, verdict FROM {verdicts} WHERE run_id IN (SELECT run_id FROM chosen)
    ) AS judged ON judged.run_id = chosen.run_id AND judged.trace_id = sampled.trace_id
),
groups AS (
    SELECT
        coalesce(side, value) AS side,
        count(*) AS size,
        count(*) FILTER (verdict = 'fail') AS flags,
        sum(weight) AS weight,
        sum(weight * weight) AS squared_weight,
        sum(weight * (verdict IS NOT DISTINCT FROM 'fail')::INT) AS flagged_weight,
        sum(weight * (verdict IS NULL)::INT) AS no_verdict_weight
    FROM traces
    GROUP BY 1, group_id
)
SELECT
    side, size, flags, count(*) AS groups,
    sum(weight) AS weight, sum(squared_weight) AS squared_weight,
    sum(flagged_weight) AS flagged_weight, sum(no_verdict_weight) AS no_verdict_weight
FROM groups
WHERE side IS NOT NULL
GROUP BY side, size, flags
ORDER BY side, size, flags
