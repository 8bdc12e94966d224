-- The front of the random queue. It reads no label, so that its answer is kept from one to the next.
SELECT trace_id
FROM {stored.traces}
LEFT JOIN {stored.kept_places} USING (trace_id)
WHERE NOT forgotten AND trace_id NOT IN (SELECT trace_id FROM {stored.audit_draws})
ORDER BY {_queue_place}, trace_id
LIMIT $limit
