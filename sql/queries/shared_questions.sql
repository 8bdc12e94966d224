-- The caller defines `staged`. Counts the questions whose answers lie in several groups, and their
-- traces. Only rows of one turn count: a later turn asked again is in its chat's group.
SELECT count(*), coalesce(sum(traces), 0)
FROM (
    SELECT count(*) AS traces
    FROM (SELECT string_split(turns, ' ') AS marks, content_hash, group_id FROM staged)
    WHERE len(marks) = 2
    GROUP BY hash(marks[1])
    HAVING min(hash(content_hash)) <> max(hash(content_hash))
       AND min(hash(coalesce(group_id, content_hash))) <> max(hash(coalesce(group_id, content_hash)))
)
