-- The rows that each of a monitor's windows could not read, as last counted. Where windows overlap,
-- each counts for the share of its time that no earlier one held.
WITH counted AS (
    SELECT window_start, window_end, arg_max(unreadable, recorded_at) AS unreadable
    FROM {stored.windows} WHERE monitor = $monitor AND window_end > $after
    GROUP BY ALL
)
SELECT window_end, unreadable * epoch(
    window_end - greatest(window_start, lag(window_end) OVER (ORDER BY window_end, window_start))
) / epoch(window_end - window_start)
FROM counted
QUALIFY unreadable > 0
