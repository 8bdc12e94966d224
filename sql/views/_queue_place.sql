-- A trace's place in the random queue, as an expression for rows that are joined to kept_places.
-- Left-over traces are worked out from it, so it never changes. DuckDB's own hash function does.
coalesce(kept_place, md5('queue ' || $seed || ' ' || trace_id))
