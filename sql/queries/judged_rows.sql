-- Every trace of these samples, and what each sample's run said of it. The caller picks the columns.
WITH chosen AS (SELECT unnest($sample_ids) AS sample_id, unnest($run_ids) AS run_id)
SELECT *, said.run_id NOTNULL AS judged
FROM (
    SELECT * EXCLUDE (run_id), run_id AS wanted,
        if($system_is_judged, content_hash, coalesce(copy_key, content_hash)) AS copy
    FROM {stored.sampled_traces} JOIN chosen USING (sample_id)
    WHERE sample_id IN (SELECT unnest($sample_ids))
) AS sampled
LEFT JOIN (
    SELECT run_id, trace_id AS judged_id, verdict FROM {stored.verdicts}
    WHERE run_id IN (SELECT unnest($run_ids))
) AS said ON said.run_id = wanted AND judged_id = trace_id
LEFT JOIN (SELECT copy, label FROM {_labelled_copies} WHERE mode = $mode) USING (copy)
