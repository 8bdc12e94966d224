-- One page of a sample's flagged traces, in an order that favours none. Each row has their count.
SELECT trace.*, critique, count(*) OVER () AS total
FROM (SELECT trace_id, critique FROM {verdicts} WHERE run_id = $run_id AND verdict = 'fail')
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
LIMIT $limit OFFSET $offset
