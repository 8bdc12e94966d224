SELECT
    trace_id,
    content_hash IN (SELECT content_hash FROM {_sealed} WHERE mode = $mode) AS sealed
FROM {stored.traces}
ANTI JOIN (SELECT trace_id FROM {labels} WHERE mode = $mode AND NOT withdrawn) USING (trace_id)
WHERE NOT forgotten
