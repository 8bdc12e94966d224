-- Labels that were not withdrawn. `standing` marks each reviewer's last word since the last
-- resolution, `blind` the same among labels given with no verdict known, and `opinion` each
-- reviewer's last word that resolved nothing.
SELECT
    *,
    label_id = max(label_id) OVER own
    AND label_id >= coalesce(max(label_id) FILTER (resolves) OVER everyone, 0) AS standing,
    NOT verdict_seen AND label_id = max(label_id) FILTER (NOT verdict_seen) OVER own
    AND label_id >= coalesce(max(label_id) FILTER (resolves AND NOT verdict_seen) OVER everyone, 0)
        AS blind,
    NOT resolves AND label_id = max(label_id) FILTER (NOT resolves) OVER own AS opinion
FROM {labels}
WHERE NOT withdrawn
WINDOW everyone AS (PARTITION BY mode, trace_id), own AS (PARTITION BY mode, trace_id, reviewer)
