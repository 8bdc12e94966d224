-- Traces of audits and weekly draws on which the judge and today's label differ, newest first.
SELECT trace.*, verdict.critique, verdict.verdict, label.label, label.reason
FROM {stored.audit_draws} AS draw
JOIN {stored.audits} AS audit USING (audit_id)
JOIN {verdicts} AS verdict ON verdict.run_id = audit.run_id AND verdict.trace_id = sample_trace_id
JOIN {current_labels} AS label ON label.mode = audit.mode AND label.trace_id = draw.trace_id
JOIN {stored.traces} AS trace ON trace.trace_id = draw.trace_id
WHERE audit.judge = $judge AND label.label IS NOT NULL AND NOT trace.forgotten
  AND verdict.verdict IS DISTINCT FROM label.label
QUALIFY row_number() OVER (PARTITION BY draw.trace_id ORDER BY audit.drawn_at DESC) = 1
ORDER BY audit.drawn_at DESC, draw.trace_id
LIMIT $limit
