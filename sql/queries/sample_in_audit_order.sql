-- Every trace of a sample, from the far end of the random queue, as in audit_frame.sql.
SELECT trace_id
FROM (SELECT trace_id FROM {stored.sampled_traces} WHERE sample_id = $sample_id)
LEFT JOIN {stored.kept_places} USING (trace_id)
ORDER BY {_queue_place} DESC, trace_id
