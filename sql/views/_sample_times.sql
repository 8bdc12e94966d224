-- When each sample's traffic happened: its window, or else its traces' own times. `placed` orders
-- samples from old to new, and a mistyped year cannot put one after the day that it was drawn.
SELECT
    sample_id,
    coalesce(window_start, first) AS since,
    coalesce(window_end, last) AS until,
    coalesce(window_end, least(last, drawn_at)) AS placed
FROM {stored.samples}
LEFT JOIN (
    SELECT sample_id, min(time) AS first, max(time) AS last FROM {stored.sampled_traces}
    WHERE sample_id IN (SELECT sample_id FROM {stored.samples} WHERE window_end IS NULL)
    GROUP BY sample_id
) USING (sample_id)
