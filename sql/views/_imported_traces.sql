-- The project's own traces. Those that an audit copied from production were picked by their verdicts,
-- so they belong only once the rest of their sample does.
WITH imported AS (
    SELECT sample_id
    FROM {stored.sampled_traces} AS sampled
    LEFT JOIN {stored.traces} AS trace USING (trace_id, content_hash)
    WHERE sample_id IN (SELECT sample_id FROM {stored.audits})
      AND NOT coalesce(starts_with(trace.source, 'audit/'), false)
    GROUP BY sample_id
    HAVING 2 * count(trace.source) > count(*)
)
FROM {stored.traces}
WHERE NOT forgotten AND (
    NOT starts_with(source, 'audit/')
    OR trace_id IN (
        SELECT trace_id FROM {stored.audit_draws} JOIN {stored.audits} USING (audit_id)
        WHERE sample_id IN (FROM imported)
    )
)
