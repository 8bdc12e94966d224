-- An audit of a sample is that sample's headline, in place of the corrected rate. It assumes
-- nothing of the judge, so it counts whichever judge sorted the sample.
SELECT estimate.* REPLACE (
    coalesce(audit.rate, estimate.rate) AS rate,
    coalesce(audit.low, estimate.low) AS low,
    coalesce(audit.high, estimate.high) AS high,
    CASE WHEN audit.headline THEN NULL ELSE contradiction END AS contradiction,
    CASE WHEN audit.headline THEN 'own_audit' ELSE basis END AS basis,
    CASE WHEN audit.headline THEN [audit.audit_id] ELSE audit_ids END AS audit_ids,
    CASE WHEN audit.headline THEN [audit.drawn_at] ELSE audit_dates END AS audit_dates,
    coalesce(audit.labelled, audit_labels) AS audit_labels
)
FROM {stored.estimates} AS estimate
LEFT JOIN (SELECT * FROM {audits} WHERE headline) AS audit
    ON audit.sample_id = estimate.sample_id AND audit.mode = estimate.mode
