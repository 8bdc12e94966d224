-- Each sample that is no monitor's window, the first sample of the same traffic, and that traffic's
-- date. Draws follow one order, so a smaller sample of a file lies wholly inside a larger one.
WITH sample AS (
    SELECT sample_id, population, population_size, drawn_at, placed
    FROM {stored.samples} JOIN {_sample_times} USING (sample_id)
    WHERE window_end IS NULL
),
drawn AS (
    SELECT sample.*, trace_id, content_hash, time, count(*) OVER (PARTITION BY sample_id) AS size
    FROM {stored.sampled_traces} JOIN sample USING (sample_id)
),
alike AS (
    SELECT own.sample_id, other.sample_id AS first_id, other.drawn_at, other.placed
    FROM drawn AS own
    JOIN drawn AS other USING (population, population_size, trace_id, content_hash)
    WHERE own.time IS NOT DISTINCT FROM other.time
    GROUP BY ALL
    HAVING count(*) = least(min(own.size), min(other.size))
)
SELECT sample_id, arg_min(first_id, drawn_at), arg_min(placed, drawn_at) FROM alike GROUP BY sample_id
