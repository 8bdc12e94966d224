-- The rate is as `truerate audit` last worked it out, at read_at.
SELECT audit.*, reading.* EXCLUDE (audit_id)
FROM {stored.audits} AS audit
LEFT JOIN (
    SELECT * FROM {stored.audit_readings}
    QUALIFY read_at = max(read_at) OVER (PARTITION BY audit_id)
) AS reading ON reading.audit_id = audit.audit_id
