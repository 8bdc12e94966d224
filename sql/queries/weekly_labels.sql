-- For the weekly draws of these audits: each one's chance, and what tells whether a reviewer passed
-- it over. `in_turn` marks a label that can only have come by way of the weekly queue.
SELECT
    draw.audit_id, draw.trace_id, chance, turn,
    NOT labelled_before AND draw.trace_id NOT IN (
        SELECT trace_id FROM {stored.audit_draws} JOIN {stored.audits} USING (audit_id)
        WHERE monitor IS NULL AND mode = $mode
    ) AS in_turn,
    labelled_at,
    defined_as
FROM {stored.audit_draws} AS draw
LEFT JOIN (
    SELECT trace_id, min(labelled_at) AS labelled_at,
        arg_max(definition_hash, label_id) AS defined_as
    FROM {labels} WHERE mode = $mode AND NOT withdrawn GROUP BY trace_id
) AS label USING (trace_id)
WHERE audit_id IN (SELECT unnest($audit_ids::VARCHAR[]))
ORDER BY draw.audit_id, position
