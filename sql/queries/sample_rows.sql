-- The caller defines `drawn`. A log may still hold a forgotten trace, which keeps its place in a
-- sample but not its text.
SELECT $sample_id AS sample_id, drawn.* REPLACE (
    if(gone.trace_id IS NULL, content, NULL) AS content,
    if(gone.trace_id IS NULL, fields, NULL) AS fields
)
FROM drawn
LEFT JOIN (
    SELECT trace_id, content_hash FROM {stored.traces} WHERE forgotten
    UNION
    SELECT trace_id, content_hash FROM {stored.sampled_traces} WHERE content IS NULL
) AS gone ON gone.trace_id = drawn.trace_id AND gone.content_hash = drawn.content_hash
