-- Drawn traces under their ids in the project. Logs often use an id again for another trace.
SELECT
    CASE WHEN known.content_hash <> drawn.content_hash
        THEN drawn.trace_id || '~' || drawn.content_hash[:8] ELSE drawn.trace_id END AS trace_id,
    drawn.trace_id AS sample_trace_id,
    drawn.* EXCLUDE (trace_id, sample_id)
FROM (
    SELECT * FROM {stored.sampled_traces}
    WHERE sample_id = $sample_id AND trace_id IN (SELECT unnest($ids::VARCHAR[]))
) AS drawn
LEFT JOIN {stored.traces} AS known ON known.trace_id = drawn.trace_id
