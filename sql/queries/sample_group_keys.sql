-- The sampled traces that a session or a chat may tie to others. A row of one turn has two marks.
WITH sampled AS MATERIALIZED (
    SELECT DISTINCT content_hash, group_id, turns FROM {stored.sampled_traces}
    WHERE sample_id IN (SELECT unnest($sample_ids::VARCHAR[]))
)
SELECT * FROM sampled
WHERE group_id IS NOT NULL OR split_part(turns, ' ', 1) IN (
    SELECT split_part(turns, ' ', 1) FROM sampled WHERE len(string_split(turns, ' ')) <> 2
)
ORDER BY ALL
