-- The project's traces whose recorded value came in under another model_version, and that version.
-- A value that no import has claimed is that of the first version to be run.
WITH claimed AS (
    SELECT trace_id, arg_max(model_version, imported_at) AS model_version
    FROM {stored.recorded_values}
    WHERE judge = $judge AND field = $field
    GROUP BY trace_id
)
SELECT trace_id, coalesce(model_version, $first) AS held
FROM {stored.traces} LEFT JOIN claimed USING (trace_id)
WHERE held <> $model_version
