-- Unlabelled traces that a judge's latest verdict flags. They are taken from the far end of the
-- random queue: taken from its front, they would leave it with only the failures that were missed.
SELECT trace_id
FROM {stored.traces} AS trace
JOIN (
    SELECT content_hash, verdict, confidence FROM {verdicts}
    WHERE mode = $mode AND purpose = 'sample'
    QUALIFY judged_at = max(judged_at) OVER (PARTITION BY judge, content_hash)
) AS judged ON judged.content_hash = trace.content_hash AND verdict = 'fail'
LEFT JOIN {stored.kept_places} USING (trace_id)
WHERE NOT forgotten
  -- This queue tells the verdict, and an audit is labelled blind.
  AND trace_id NOT IN (SELECT trace_id FROM {stored.audit_draws})
  AND trace_id NOT IN (SELECT trace_id FROM {labels} WHERE mode = $mode AND NOT withdrawn)
  AND trace_id NOT IN (SELECT unnest($skip::VARCHAR[]))
GROUP BY trace_id, kept_place
ORDER BY {_queue_place} DESC, trace_id
LIMIT $limit
