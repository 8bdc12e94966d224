SELECT trace_id
FROM {stored.traces}
ANTI JOIN (SELECT trace_id FROM {labels} WHERE mode = $mode AND NOT withdrawn) USING (trace_id)
LEFT JOIN {stored.kept_places} USING (trace_id)
WHERE NOT forgotten AND trace_id NOT IN (SELECT unnest($skip::VARCHAR[]))
  AND trace_id NOT IN (SELECT trace_id FROM {stored.audit_draws})
ORDER BY {_queue_place}, trace_id
LIMIT $limit
