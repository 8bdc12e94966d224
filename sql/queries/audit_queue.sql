-- The audits drawn by hand, newest first and each in drawn order. Then each monitor's
-- draws of its last four weeks, shuffled together, so that a reviewer who stops early leaves out no
-- day and no verdict more than another. It reads no label, so that its answer is kept between labels.
WITH audit AS (
    SELECT audit_id, drawn_at, monitor IS NOT NULL AS weekly
    FROM {stored.audits}
    QUALIFY mode = $mode AND (
        monitor IS NULL OR window_end > max(window_end) OVER (PARTITION BY monitor) - INTERVAL 28 DAY
    )
)
SELECT draw.trace_id, arg_max(audit_id, (NOT weekly, drawn_at))
FROM {stored.audit_draws} AS draw
JOIN audit USING (audit_id)
WHERE draw.trace_id NOT IN (SELECT trace_id FROM {stored.traces} WHERE forgotten)
GROUP BY draw.trace_id
ORDER BY
    max(drawn_at) FILTER (NOT weekly) DESC NULLS LAST,
    arg_max(position, drawn_at) FILTER (NOT weekly),
    min(turn)
