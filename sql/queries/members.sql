-- Every trace that has a label or a split in one mode. An implied pass given under another
-- definition waits for a re-check.
WITH member AS (
    SELECT *, coalesce(implied AND definition_hash <> $definition_hash, false) AS stale
    FROM (SELECT * EXCLUDE (mode) FROM {current_labels} WHERE mode = $mode) AS label
    FULL JOIN (SELECT * EXCLUDE (mode) FROM {splits} WHERE mode = $mode) AS split USING (trace_id)
)
SELECT
    trace_id,
    trace.content_hash,
    trace.group_id,
    trace.turns,
    if($system_is_judged, NULL, trace.copy_key) AS copy_key,
    CASE WHEN NOT stale THEN label END AS label,
    CASE WHEN NOT stale THEN blind_label END AS blind_label,
    coalesce(conflict, false) AS conflict,
    coalesce(contested, false) AS contested,
    coalesce(relabelled, false) AS relabelled,
    stale AS recheck,
    reason,
    coalesce(close_call, false) AS close_call,
    NOT coalesce(apart, false) AS blind,
    coalesce(for_tuning, false) AS for_tuning,
    forgotten,
    split,
    test_set
FROM member
JOIN {stored.traces} AS trace USING (trace_id)
ORDER BY trace_id
