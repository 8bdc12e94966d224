-- What is left of each judge's newest audit, newest first, in drawn order. A sample's larger audit
-- holds its smaller one, so it stays in the queue.
SELECT draw.trace_id, arg_max(draw.audit_id, drawn_at)
FROM {stored.audit_draws} AS draw
JOIN (
    SELECT audit_id, drawn_at FROM {stored.audits} WHERE mode = $mode
    QUALIFY run_id = arg_max(run_id, drawn_at) OVER (PARTITION BY judge)
) AS audit ON audit.audit_id = draw.audit_id
WHERE draw.trace_id NOT IN (SELECT trace_id FROM {labels} WHERE mode = $mode AND NOT withdrawn)
  AND draw.trace_id NOT IN (SELECT trace_id FROM {stored.traces} WHERE forgotten)
  AND draw.trace_id NOT IN (SELECT unnest($skip::VARCHAR[]))
GROUP BY draw.trace_id
ORDER BY max(drawn_at) DESC, arg_max(position, drawn_at)
LIMIT $limit
