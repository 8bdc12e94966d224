-- One row for each labelled trace and mode. The label is null while reviewers are in conflict.
SELECT
    mode,
    trace_id,
    content_hash,
    CASE WHEN any_fail <> any_pass THEN CASE WHEN any_fail THEN 'fail' ELSE 'pass' END END AS label,
    any_fail AND any_pass AS conflict,
    reviewer,
    reason,
    close_call,
    implied,
    definition_hash,
    picked,
    -- The first pick is what brought the trace in. A label that only confirms a blind one adds
    -- no bias, even if its reviewer saw the verdict.
    picked IN ('audit', 'suspect')
    OR NOT CASE WHEN any_fail THEN blind_fail ELSE blind_pass END AS apart,
    for_tuning
FROM (
    SELECT
        mode,
        trace_id,
        any_value(content_hash) AS content_hash,
        bool_or(standing AND label = 'fail') AS any_fail,
        bool_or(standing AND label = 'pass') AS any_pass,
        bool_or(NOT verdict_seen AND label = 'fail') AS blind_fail,
        bool_or(NOT verdict_seen AND label = 'pass') AS blind_pass,
        arg_max(reviewer, label_id) AS reviewer,
        arg_max(reason, CASE WHEN standing THEN label_id END) AS reason,
        bool_or(standing AND close_call) AS close_call,
        bool_and(implied OR NOT standing) AS implied,
        arg_max(definition_hash, label_id) AS definition_hash,
        arg_min(picked, label_id) AS picked,
        bool_or(standing AND for_tuning) AS for_tuning
    FROM {_standing_labels}
    GROUP BY mode, trace_id
)
