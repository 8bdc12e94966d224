-- A sample's flagged traces that may be shown, with no text, in an order that favours none.
SELECT trace_id, trace.content_hash, fields
FROM (SELECT trace_id FROM {verdicts} WHERE run_id = $run_id AND verdict = 'fail')
JOIN (
    SELECT * FROM {stored.sampled_traces} WHERE sample_id = $sample_id AND content IS NOT NULL
) AS trace USING (trace_id)
LEFT JOIN {stored.kept_places} USING (trace_id)
-- Showing one that an audit still waits for would end its blindness.
WHERE trace_id NOT IN (
    SELECT sample_trace_id FROM {audit_draws} WHERE mode = $mode AND label IS NULL
)
-- From the far end of the random queue: left_over.sql says why.
ORDER BY {_queue_place} DESC, trace_id
