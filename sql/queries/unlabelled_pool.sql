-- Traces that a verdict picked for labelling stay in: without them the pool would be short of flags.
-- Those that an audit copied from production were never part of it.
SELECT
    trace_id,
    content_hash IN (SELECT content_hash FROM {_sealed} WHERE mode = $mode) AS sealed
FROM {stored.traces}
ANTI JOIN (
    SELECT trace_id FROM {current_labels} WHERE mode = $mode AND picked NOT IN ('audit', 'suspect')
) USING (trace_id)
WHERE NOT forgotten AND NOT starts_with(source, 'audit/')
