-- An audit's row is written after its draws, so draws with no audit are from a run that was cut off.
SELECT draw.* EXCLUDE (group_name, turn), audit.mode, audit.monitor, label.label
FROM {stored.audit_draws} AS draw
JOIN {stored.audits} AS audit ON audit.audit_id = draw.audit_id
LEFT JOIN {current_labels} AS label ON label.mode = audit.mode AND label.trace_id = draw.trace_id
