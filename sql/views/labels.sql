-- Every label ever given. current_labels has the one that counts for each trace.
SELECT label_id, label.* EXCLUDE (label_id), withdrawn_at IS NOT NULL AS withdrawn
FROM {stored.labels} AS label
LEFT JOIN {stored.withdrawals} AS withdrawal USING (label_id)
