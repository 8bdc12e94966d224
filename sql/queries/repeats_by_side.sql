-- Follows side_traces.sql. How each side's flagged share would move if a repeated trace had the other
-- verdict: in each direction, the trace that moves the difference furthest, with all common ones.
, moves AS (
    SELECT
        copy,
        if(verdict = 'pass', 1, -1) * (1 - 1 / count(*)) AS sign,
        sign * sum(if(side = $before, weight, 0))
            / (SELECT sum(weight) FROM traces WHERE side = $before) AS before,
        sign * sum(if(side = $after, weight, 0))
            / (SELECT sum(weight) FROM traces WHERE side = $after) AS after
    FROM traces
    ANTI JOIN (SELECT copy, label AS verdict FROM {_labelled_copies} WHERE mode = $mode) AS agreed
        USING (copy, verdict)
    WHERE verdict IS NOT NULL AND side IN ($before, $after)
    GROUP BY copy, verdict
    HAVING count(*) > 1
)
SELECT sum(before), sum(after)
FROM (
    SELECT *, after > before AS up FROM moves
    QUALIFY greatest(abs(before), abs(after)) >= $common
        OR row_number() OVER (PARTITION BY after > before ORDER BY abs(after - before) DESC, copy) = 1
)
GROUP BY up
ORDER BY up
