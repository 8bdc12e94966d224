-- Runs and samples of windows that were drawn again to take in late traces. The views leave them
-- out, so that no trace counts twice.
SELECT run_id, CASE WHEN bool_and(old) OVER (PARTITION BY sample_id) THEN sample_id END AS sample_id
FROM (
    SELECT
        run_id,
        sample_id,
        recorded_at < max(recorded_at) OVER (PARTITION BY monitor, judge, window_start, window_end)
            AS old
    FROM {stored.windows}
)
QUALIFY bool_and(old) OVER (PARTITION BY run_id, sample_id)
