-- An audit of a sample is that sample's headline, in place of the corrected rate. It assumes
-- nothing of the judge, so it counts whichever judge sorted the sample. A window that was drawn again
-- keeps its audit while late traces are at most a tenth of it, and the range covers those both
-- ways, as it does rows that could not be read.
WITH drawn_from AS (
    SELECT DISTINCT sample_id, monitor, window_start, window_end, population_size, unreadable
    FROM {stored.windows}
),
served AS (
    SELECT sample_id, sample_id AS audited, population_size / (population_size + unreadable) AS covered
    FROM {stored.samples}
    UNION
    SELECT later.sample_id, first.sample_id,
        first.population_size / (later.population_size + later.unreadable)
    FROM drawn_from AS later JOIN drawn_from AS first USING (monitor, window_start, window_end)
    WHERE first.population_size BETWEEN greatest(0.9 * later.population_size, 1) AND later.population_size
),
audit AS (
    SELECT served.sample_id, mode, audit_id, drawn_at, labelled, headline, rate,
        low * covered AS low, high * covered + (1 - covered) AS high
    FROM {audits} AS audit JOIN served ON served.audited = audit.sample_id
    WHERE headline
    QUALIFY row_number() OVER (
        PARTITION BY served.sample_id, mode ORDER BY labelled DESC, covered DESC, audit_id
    ) = 1
)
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
LEFT JOIN audit ON audit.sample_id = estimate.sample_id AND audit.mode = estimate.mode
