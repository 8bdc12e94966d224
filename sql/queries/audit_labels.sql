-- Each drawn trace's label today, in drawn order. One that is tied, waits for a re-check, or was
-- changed once its verdict could be known has none, so that the range covers it both ways.
WITH draw AS (
    SELECT * FROM {stored.audit_draws} WHERE audit_id IN (SELECT unnest($audit_ids::VARCHAR[]))
)
SELECT
    draw.audit_id,
    draw.trace_id,
    draw.stratum,
    draw.group_name,
    draw.labelled_before,
    CASE WHEN NOT relabelled AND (NOT implied OR definition_hash = $definition_hash)
        THEN label.label END AS label,
    label.trace_id IS NOT NULL AS reached,
    label.label IS NOT NULL AND NOT relabelled AND (blind_label IS NULL OR picked = 'suspect')
        AS verdict_seen,
    coalesce(contested, false) AS contested
FROM draw
LEFT JOIN (SELECT * FROM {current_labels} WHERE mode = $mode) AS label
    ON label.trace_id = draw.trace_id
ORDER BY draw.audit_id, draw.position
