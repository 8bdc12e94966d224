-- Labelled traces whose verdict anybody can read, by a command, a page or SQL.
SELECT trace_id, picked = 'audit' AS audited, blind_label IS NULL AND (conflict OR relabelled) AS tied
FROM {current_labels}
WHERE mode = $mode AND content_hash IN (SELECT content_hash FROM {verdicts} WHERE mode = $mode)
