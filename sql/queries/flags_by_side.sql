-- Follows side_traces.sql. Each side's groups, counted by their shape.
, groups AS (
    SELECT
        side,
        count(*) AS size,
        count(*) FILTER (verdict = 'fail') AS flags,
        sum(weight) AS weight,
        sum(weight * weight) AS squared_weight,
        sum(weight * (verdict IS NOT DISTINCT FROM 'fail')::INT) AS flagged_weight,
        sum(weight * (verdict IS NULL)::INT) AS no_verdict_weight
    FROM traces
    GROUP BY side, group_name
)
SELECT
    side, size, flags, count(*) AS groups,
    sum(weight) AS weight, sum(squared_weight) AS squared_weight,
    sum(flagged_weight) AS flagged_weight, sum(no_verdict_weight) AS no_verdict_weight
FROM groups
WHERE side IS NOT NULL
GROUP BY side, size, flags
ORDER BY side, size, flags
