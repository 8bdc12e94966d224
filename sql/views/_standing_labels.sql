-- Labels that were not withdrawn. `standing` marks each reviewer's last word since the last
-- resolution.
SELECT
    *,
    label_id = max(label_id) OVER (PARTITION BY mode, trace_id, reviewer)
    AND label_id >= coalesce(
        max(CASE WHEN resolves THEN label_id END) OVER (PARTITION BY mode, trace_id), 0
    ) AS standing
FROM {labels}
WHERE NOT withdrawn
