-- The sampled traces that a session, a chat or a copy may tie to others. A row of one turn has two
-- marks.
WITH sampled AS MATERIALIZED (
    SELECT DISTINCT content_hash, group_id, turns, if($system_is_judged, NULL, copy_key) AS copy_key
    FROM {stored.sampled_traces}
    WHERE sample_id IN (SELECT unnest($sample_ids::VARCHAR[]))
)
SELECT * FROM sampled
QUALIFY group_id IS NOT NULL
    OR count(*) OVER (PARTITION BY coalesce(copy_key, content_hash)) > 1
    OR bool_or(len(string_split(turns, ' ')) <> 2) OVER (PARTITION BY split_part(turns, ' ', 1))
ORDER BY ALL
