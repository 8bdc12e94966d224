-- Follows side_traces.sql. How each side's flagged share would move if a repeated trace had the other
-- verdict, for the two traces that would move the difference furthest up and down.
, moves AS (
    SELECT
        content_hash,
        if(verdict = 'pass', 1, -1) * (1 - 1 / count(*)) AS sign,
        sign * sum(if(side = $before, weight, 0))
            / (SELECT sum(weight) FROM traces WHERE side = $before) AS before,
        sign * sum(if(side = $after, weight, 0))
            / (SELECT sum(weight) FROM traces WHERE side = $after) AS after
    FROM traces
    ANTI JOIN (FROM {_agreed_content} WHERE mode = $mode) AS agreed USING (content_hash, verdict)
    WHERE verdict IS NOT NULL AND side IN ($before, $after)
    GROUP BY content_hash, verdict
    HAVING count(*) > 1
)
(SELECT before, after FROM moves ORDER BY after - before, content_hash LIMIT 1)
UNION ALL
(SELECT before, after FROM moves ORDER BY before - after, content_hash LIMIT 1)
