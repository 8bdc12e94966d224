-- Each drawn trace's label today, in drawn order. One in conflict or waiting for a re-check has none.
WITH draw AS (
    SELECT * FROM {stored.audit_draws} WHERE audit_id IN (SELECT unnest($audit_ids::VARCHAR[]))
),
blind AS (
    SELECT trace_id, label, bool_or(NOT verdict_seen AND picked <> 'suspect') AS blind
    FROM {labels}
    WHERE mode = $mode AND NOT withdrawn
    GROUP BY trace_id, label
)
SELECT
    draw.audit_id,
    draw.trace_id,
    draw.stratum,
    draw.labelled_before,
    CASE WHEN NOT implied OR definition_hash = $definition_hash THEN label.label END AS label,
    label.trace_id IS NOT NULL AS reached,
    coalesce(NOT blind.blind, false) AS verdict_seen
FROM draw
LEFT JOIN (SELECT * FROM {current_labels} WHERE mode = $mode) AS label
    ON label.trace_id = draw.trace_id
LEFT JOIN blind ON blind.trace_id = draw.trace_id AND blind.label = label.label
ORDER BY draw.audit_id, draw.position
