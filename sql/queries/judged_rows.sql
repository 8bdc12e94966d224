-- Every trace of these samples, without its text, and what each sample's run said of it.
WITH chosen AS (SELECT unnest($sample_ids) AS sample_id, unnest($run_ids) AS run_id)
SELECT sample_id, trace_id, content_hash, copy, said.run_id NOTNULL AS judged, verdict, label,
    fields, group_id, time, source_file
FROM (
    SELECT sample_id, run_id AS wanted, trace_id, content_hash, fields, group_id, time, source_file,
        if($system_is_judged, content_hash, coalesce(copy_key, content_hash)) AS copy
    FROM {stored.sampled_traces} JOIN chosen USING (sample_id)
    WHERE sample_id IN (SELECT unnest($sample_ids))
) AS sampled
LEFT JOIN (
    SELECT run_id, trace_id AS judged_id, verdict FROM {stored.verdicts}
    WHERE run_id IN (SELECT unnest($run_ids))
) AS said ON said.run_id = wanted AND judged_id = trace_id
LEFT JOIN (SELECT copy, label FROM {_labelled_copies} WHERE mode = $mode) USING (copy)
ORDER BY sample_id, trace_id
