-- Each judge's one failure rate: that of its newest production traffic, by the traffic's own time.
-- Traffic with no times comes after all that has them, and the project's unlabelled traces last.
WITH weekly AS (
    SELECT * FROM (
        SELECT * FROM {stored.weekly_readings}
        QUALIFY read_at = max(read_at) OVER (PARTITION BY monitor, judge)
    )
    WHERE headline
),
of_one_sample AS (
    SELECT judge, mode, rate, low, high, basis, audit_labels AS labels, population, sample_id,
        estimate_id, NULL AS audit_id, estimated_at AS made
    FROM {estimates}
    UNION ALL
    SELECT judge, mode, rate, low, high, 'own_audit', labelled, population, sample_id,
        NULL, audit_id, drawn_at
    FROM {audits} WHERE headline
),
candidate AS (
    SELECT *, false AS is_weekly FROM of_one_sample JOIN {_sample_times} USING (sample_id)
    WHERE population <> 'part' AND sample_id NOT IN (FROM {_candidates})
    UNION ALL BY NAME
    SELECT judge, mode, rate, low, high, 'weekly_labels' AS basis, labelled AS labels, monitor,
        'production' AS population, since, until, newest AS placed, true AS is_weekly
    FROM weekly
),
ranked AS (
    SELECT *,
        -- Four labelled weeks outlast a few days of newer traffic from elsewhere.
        is_weekly AND placed + INTERVAL 7 DAY > max(placed) OVER (
            PARTITION BY judge, population, until IS NULL
        ) AS stands
    FROM candidate
)
SELECT judge, mode, rate, low, high, basis, since, until, labels, population, monitor, estimate_id,
    audit_id
FROM ranked
QUALIFY row_number() OVER (
    PARTITION BY judge
    ORDER BY population = 'production' DESC, until IS NULL, if(stands, monitor, NULL), placed DESC,
        basis = 'own_audit' DESC, estimate_id IS NULL, made DESC
) = 1
