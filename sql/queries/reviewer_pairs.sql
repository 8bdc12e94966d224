-- Each reviewer's own word on a trace: their first, or what they changed it to in a queue that shows
-- nobody else's. Any other later label may have been given to settle a conflict.
WITH own_word AS (
    SELECT
        trace_id,
        reviewer,
        coalesce(
            arg_max(label, label_id)
                FILTER (picked IN ('random', 'audit') AND NOT from_file AND NOT verdict_seen),
            arg_min(label, label_id)
        ) AS label,
        min(label_id) AS label_id
    FROM {labels}
    WHERE mode = $mode AND NOT withdrawn AND NOT resolves
      -- One picked out for a second look is no sample of how often two people agree.
      AND NOT (picked = 'by_hand' AND verdict_seen)
    GROUP BY trace_id, reviewer
),
ranked AS (SELECT *, min(label_id) OVER (PARTITION BY reviewer) AS joined FROM own_word)
SELECT first.reviewer, second.reviewer, trace_id, first.label, second.label
FROM ranked AS first
JOIN ranked AS second USING (trace_id)
WHERE first.joined < second.joined
ORDER BY first.joined, second.joined
