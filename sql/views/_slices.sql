-- Each table of slices as it was last worked out. `newest` marks the one that was last asked for, of
-- each judge, monitor and set of fields.
SELECT *,
    (asked_at, read_at) = max((asked_at, read_at)) OVER (PARTITION BY judge, monitor, sliced_by)
        AS newest
FROM (FROM {stored.slices} QUALIFY read_at = max(read_at) OVER (PARTITION BY table_id))
