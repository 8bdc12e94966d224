-- Labels that were not withdrawn, with three marks. A resolution is a label that settles a tie or a
-- re-check. `in_force` marks each reviewer's latest label since the last resolution. `blind` is the
-- same among labels given with no verdict known. `opinion` marks each reviewer's latest label that
-- is not a resolution, which tells whether reviewers ever differed.
SELECT
    *,
    label_id = max(label_id) OVER own
    AND label_id >= coalesce(max(label_id) FILTER (resolves) OVER everyone, 0) AS in_force,
    NOT verdict_seen AND label_id = max(label_id) FILTER (NOT verdict_seen) OVER own
    AND label_id >= coalesce(max(label_id) FILTER (resolves AND NOT verdict_seen) OVER everyone, 0)
        AS blind,
    NOT resolves AND label_id = max(label_id) FILTER (NOT resolves) OVER own AS opinion
FROM {labels}
WHERE NOT withdrawn
WINDOW everyone AS (PARTITION BY mode, trace_id), own AS (PARTITION BY mode, trace_id, reviewer)
