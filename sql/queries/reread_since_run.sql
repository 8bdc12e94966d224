-- A run's traces whose stored reading is no longer the one that was judged.
SELECT trace_id
FROM {stored.verdicts} AS verdict
JOIN {stored.traces} AS trace USING (trace_id)
WHERE run_id = $run_id AND verdict.content_hash <> trace.content_hash
  AND trace_id IN (SELECT trace_id FROM {stored.rereadings})
