-- Traces whose ids were made from their content, and that only the project has ($stored) or only
-- the file. Those of other files count if they have labels, since a file may be renamed.
, unmatched AS (
    SELECT trace_id, group_id, time, content, fields, source
    FROM {stored.traces} ANTI JOIN staged USING (trace_id)
    WHERE $stored AND NOT forgotten
      AND (source = $source OR trace_id IN (SELECT trace_id FROM {stored.labels}))
      AND EXISTS (FROM staged WHERE regexp_full_match(staged.trace_id, $made))
    UNION ALL
    SELECT trace_id, group_id, time, content, fields, $source
    FROM staged ANTI JOIN {stored.traces} USING (trace_id)
    WHERE NOT $stored
)
FROM unmatched
WHERE regexp_full_match(trace_id, $made)
ORDER BY trace_id[:18], length(trace_id), trace_id
