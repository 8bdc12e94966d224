-- The traces of which a run holds several copies, each with its label if it has one.
SELECT verdict, min(trace_id), count(*), any_value(label)
FROM (SELECT trace_id, verdict FROM {stored.verdicts} WHERE run_id = $run_id AND verdict NOTNULL)
JOIN (
    SELECT trace_id, if($system_is_judged, content_hash, coalesce(copy_key, content_hash)) AS copy
    FROM {stored.sampled_traces} WHERE sample_id = $sample_id
) USING (trace_id)
LEFT JOIN (FROM {_labelled_copies} WHERE mode = $mode) USING (copy)
GROUP BY copy, verdict
HAVING count(*) > 1
ORDER BY ALL
