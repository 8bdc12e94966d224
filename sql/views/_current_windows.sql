SELECT * FROM {stored.windows}
QUALIFY recorded_at = max(recorded_at) OVER (PARTITION BY monitor, judge, window_start, window_end)
