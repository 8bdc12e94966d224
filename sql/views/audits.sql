-- The rate is as it was worked out when its labels last changed, at read_at.
SELECT audit.* EXCLUDE (group_size), reading.* EXCLUDE (audit_id)
FROM {stored.audits} AS audit
LEFT JOIN (
    SELECT * FROM {stored.audit_readings}
    QUALIFY read_at = max(read_at) OVER (PARTITION BY audit_id)
) AS reading ON reading.audit_id = audit.audit_id
