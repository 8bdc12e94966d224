-- Traces that a verdict picked for labelling stay in: without them the pool would be short of flags.
-- Those that an audit copied from production belong to it only once the rest of their sample does.
WITH imported AS (
    SELECT sample_id
    FROM {stored.sampled_traces} AS sampled
    LEFT JOIN {stored.traces} AS trace USING (trace_id, content_hash)
    WHERE sample_id IN (SELECT sample_id FROM {stored.audits})
      AND NOT coalesce(starts_with(trace.source, 'audit/'), false)
    GROUP BY sample_id
    HAVING 2 * count(trace.source) > count(*)
)
SELECT
    trace_id,
    content_hash IN (SELECT content_hash FROM {_sealed} WHERE mode = $mode) AS sealed
FROM {stored.traces}
ANTI JOIN (
    SELECT trace_id FROM {current_labels} WHERE mode = $mode AND picked NOT IN ('audit', 'suspect')
) USING (trace_id)
WHERE NOT forgotten AND (
    NOT starts_with(source, 'audit/')
    OR trace_id IN (
        SELECT trace_id FROM {stored.audit_draws} JOIN {stored.audits} USING (audit_id)
        WHERE sample_id IN (FROM imported)
    )
)
