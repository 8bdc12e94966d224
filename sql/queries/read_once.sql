-- Traces that one person has lately labelled from a queue, oldest first. One in a test that has begun
-- is left alone, since a second label could change what the test measured.
SELECT
    trace_id,
    any_value(reviewer),
    any_value(audit_id),
    bool_or(content_hash IN (SELECT content_hash FROM {stored.sightings} WHERE mode = $mode))
FROM {labels}
WHERE mode = $mode AND NOT withdrawn
  AND trace_id NOT IN (SELECT unnest(trace_ids) FROM {stored.claims} WHERE mode = $mode)
GROUP BY trace_id
HAVING count(DISTINCT reviewer) = 1 AND bool_and(picked = $picked AND NOT from_file)
   AND min(labelled_at) >= $since
ORDER BY min(label_id)
