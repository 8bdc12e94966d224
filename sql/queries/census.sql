-- Rows that repeat an id and its verdict are one trace. A row with no id is a trace of its own.
SELECT part, judge, count(*) AS traces, count(*) FILTER (failed) AS flagged,
    count(*) FILTER (failed IS NULL) AS no_verdict
FROM (
    SELECT DISTINCT * FROM read_parquet($path) WHERE id NOTNULL
    UNION ALL
    SELECT * FROM read_parquet($path) WHERE id IS NULL
)
GROUP BY ALL
