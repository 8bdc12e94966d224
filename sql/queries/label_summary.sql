-- For each failure mode, all that the queues need to know of its labels, from one reading of them.
WITH label AS MATERIALIZED (
    SELECT
        label_id, mode, trace_id, content_hash, reviewer, picked, audit_id, from_file, verdict_seen,
        labelled_at, withdrawn
    FROM {labels}
),
read_once AS (
    SELECT
        mode,
        min(label_id) AS first_id,
        [trace_id, any_value(content_hash), min(picked), min(reviewer), any_value(audit_id)] AS reading
    FROM label
    -- The id alone decides the share.
    WHERE NOT withdrawn AND md5_number_lower($seed || ' overlap ' || trace_id) < $share * pow(2, 64)
    GROUP BY mode, trace_id
    HAVING min(reviewer) = max(reviewer) AND min(picked) = max(picked) AND NOT bool_or(from_file)
       AND min(labelled_at) >= $since
),
picked AS (
    SELECT mode, content_hash FROM label WHERE picked = 'suspect' AND NOT withdrawn
    UNION
    SELECT mode, content_hash FROM {stored.sightings}
    ANTI JOIN (FROM label WHERE NOT verdict_seen AND NOT withdrawn) USING (mode, content_hash)
)
SELECT
    mode,
    coalesce(last_label_id, 0) AS last_label_id,
    coalesce(labelled, []) AS labelled,
    coalesce(read_once, []) AS read_once,
    coalesce(picked_by_verdict, []) AS picked_by_verdict
FROM (
    SELECT mode, max(label_id) AS last_label_id, list(trace_id) FILTER (NOT withdrawn) AS labelled
    FROM label
    GROUP BY mode
)
FULL JOIN (
    SELECT mode, list(reading ORDER BY first_id) AS read_once FROM read_once GROUP BY mode
) USING (mode)
FULL JOIN (
    SELECT mode, list_sort(list(content_hash)) AS picked_by_verdict FROM picked GROUP BY mode
) USING (mode)
