-- For each verdict, the trace with the most copies in a run, of those that no label bears out.
SELECT verdict, min(trace_id), count(*) AS copies
FROM (FROM {stored.verdicts} WHERE run_id = $run_id AND verdict IS NOT NULL) AS judged
ANTI JOIN (FROM {_agreed_content} WHERE mode = $mode) AS agreed USING (content_hash, verdict)
GROUP BY content_hash, verdict
HAVING copies > 1
QUALIFY row_number() OVER (PARTITION BY verdict ORDER BY count(*) DESC, content_hash) = 1
ORDER BY verdict
