-- Each drawn trace's label, in drawn order. One that is tied or waits for a re-check has none, and
-- one that was changed once its verdict could be known keeps its blind label.
WITH draw AS (
    SELECT * FROM {stored.audit_draws} WHERE audit_id IN (SELECT unnest($audit_ids::VARCHAR[]))
)
SELECT
    draw.audit_id,
    draw.trace_id,
    draw.sample_trace_id,
    draw.stratum,
    draw.group_name,
    draw.labelled_before,
    CASE WHEN NOT implied OR definition_hash = $definition_hash
        THEN if(relabelled, blind_label, label.label) END AS label,
    coalesce(relabelled AND blind_label IS NOT NULL, false) AS relabelled,
    label.trace_id IS NOT NULL AS reached,
    label.label IS NOT NULL AND NOT relabelled AND (blind_label IS NULL OR picked = 'suspect')
        AS verdict_seen,
    coalesce(contested, false) AS contested
FROM draw
LEFT JOIN (SELECT * FROM {current_labels} WHERE mode = $mode) AS label
    ON label.trace_id = draw.trace_id
ORDER BY draw.audit_id, draw.position
