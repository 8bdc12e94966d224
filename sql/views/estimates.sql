-- An audit of a sample is that sample's headline, in place of the corrected rate.
SELECT estimate.* REPLACE (
    -- A sample that the error rates do not fit would be drawn as a confident wrong number.
    coalesce(audit.rate, CASE WHEN contradiction IS NULL THEN estimate.rate END) AS rate,
    coalesce(audit.low, estimate.low) AS low,
    coalesce(audit.high, estimate.high) AS high,
    CASE WHEN audit.headline THEN NULL ELSE contradiction END AS contradiction,
    CASE WHEN audit.headline THEN 'own_audit' ELSE basis END AS basis,
    CASE WHEN audit.headline THEN [audit.audit_id] ELSE audit_ids END AS audit_ids,
    CASE WHEN audit.headline THEN [audit.drawn_at] ELSE audit_dates END AS audit_dates,
    coalesce(audit.labelled, audit_labels) AS audit_labels
)
FROM {stored.estimates} AS estimate
ANTI JOIN {_replaced} AS replaced USING (run_id)
LEFT JOIN (SELECT * FROM {audits} WHERE headline) AS audit
    ON audit.sample_id = estimate.sample_id AND audit.mode = estimate.mode
