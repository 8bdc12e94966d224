-- Traces that a verdict picked for labelling stay in: without them the pool would be short of flags.
SELECT
    trace_id,
    content_hash IN (SELECT content_hash FROM {_sealed} WHERE mode = $mode) AS sealed
FROM {_imported_traces}
ANTI JOIN (
    SELECT trace_id FROM {current_labels} WHERE mode = $mode AND picked NOT IN ('audit', 'suspect')
) USING (trace_id)
