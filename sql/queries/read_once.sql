-- Traces that one person has lately labelled from a queue, oldest first.
SELECT trace_id, any_value(content_hash), any_value(picked), any_value(reviewer), any_value(audit_id)
FROM {labels}
WHERE mode = $mode AND NOT withdrawn
GROUP BY trace_id
HAVING min(reviewer) = max(reviewer) AND min(picked) = max(picked) AND NOT bool_or(from_file)
   AND min(labelled_at) >= $since
ORDER BY min(label_id)
