-- The latest cause recorded for each judge and trace.
SELECT * FROM {stored.causes}
QUALIFY recorded_at = max(recorded_at) OVER (PARTITION BY judge, trace_id)
