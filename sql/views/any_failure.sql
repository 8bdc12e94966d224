-- The rate is as it was worked out when its labels last changed, at read_at.
SELECT audit.audit_id, modes, sample_id, population, source, condition, window_end, audit.drawn_at,
    labelled, skipped, rate, low, high, read_at
FROM {stored.any_audits} AS audit
JOIN {stored.samples} USING (sample_id)
LEFT JOIN (
    SELECT * FROM {stored.audit_readings}
    QUALIFY read_at = max(read_at) OVER (PARTITION BY audit_id)
) AS reading ON reading.audit_id = audit.audit_id
