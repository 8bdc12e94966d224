-- For each test stored in format 1: the traces on which reviewers differed when it ran, and which
-- it might otherwise have held.
WITH word AS (
    SELECT final_test_id, mode, trace_id, label
    FROM {labels} JOIN {stored.final_tests} USING (mode)
    WHERE NOT withdrawn AND labelled_at <= finished_at
    QUALIFY label_id = max(label_id) OVER (PARTITION BY final_test_id, trace_id, reviewer)
        AND label_id >= coalesce(
            max(label_id) FILTER (resolves) OVER (PARTITION BY final_test_id, trace_id), 0
        )
)
SELECT final_test_id, count(*) AS traces
FROM (
    SELECT final_test_id FROM word
    ANTI JOIN (FROM {stored.assignments} WHERE test_set = 1 AND split IN ('examples', 'tuning'))
        USING (mode, trace_id)
    GROUP BY final_test_id, trace_id
    HAVING min(label) <> max(label)
)
GROUP BY final_test_id
