-- One row for each labelled trace and mode. A majority decides, and a tie has no label.
SELECT
    mode,
    trace_id,
    content_hash,
    CASE sign(lead) WHEN 1 THEN 'fail' WHEN -1 THEN 'pass' END AS label,
    lead = 0 AS conflict,
    contested,
    CASE sign(blind_lead) WHEN 1 THEN 'fail' WHEN -1 THEN 'pass' END AS blind_label,
    coalesce(sign(lead) <> sign(blind_lead), false) AS relabelled,
    reviewer,
    CASE sign(lead) WHEN 1 THEN fail_reason WHEN -1 THEN pass_reason ELSE reason END AS reason,
    close_call,
    implied,
    definition_hash,
    picked,
    -- Not blind: a verdict chose the trace for its first label, or was known for all its labels.
    picked IN ('audit', 'suspect') OR blind_lead IS NULL AS apart,
    for_tuning
FROM (
    SELECT
        mode,
        trace_id,
        any_value(content_hash) AS content_hash,
        sum(if(label = 'fail', 1, -1)) FILTER (in_force) AS lead,
        sum(if(label = 'fail', 1, -1)) FILTER (blind) AS blind_lead,
        bool_or(opinion AND label = 'fail') AND bool_or(opinion AND label = 'pass')
        OR bool_or(in_force AND label = 'fail') AND bool_or(in_force AND label = 'pass')
            AS contested,
        arg_max(reviewer, label_id) AS reviewer,
        arg_max(reason, label_id) FILTER (in_force) AS reason,
        arg_max(reason, label_id) FILTER (in_force AND label = 'fail') AS fail_reason,
        arg_max(reason, label_id) FILTER (in_force AND label = 'pass') AS pass_reason,
        bool_or(in_force AND close_call) AS close_call,
        bool_and(implied OR NOT in_force) AS implied,
        arg_max(definition_hash, label_id) AS definition_hash,
        arg_min(picked, label_id) AS picked,
        bool_or(in_force AND for_tuning) AS for_tuning
    FROM {_kept_labels}
    GROUP BY mode, trace_id
)
