-- The label of each trace's copies, where all that have one agree.
SELECT mode, if($system_is_judged, trace.content_hash, coalesce(copy_key, trace.content_hash)) AS copy, min(label) AS label
FROM {current_labels} JOIN {stored.traces} AS trace USING (trace_id)
GROUP BY mode, copy
HAVING min(label) = max(label) AND count(label) = count(*)
