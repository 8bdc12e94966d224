-- Rows that repeat an id and its verdict are one trace. A row with no id is a trace of its own.
-- Each part and judge has a row with no slice, for its total, and one for each of its largest slices.
SELECT part, judge, slice, count(*) AS traces, count(*) FILTER (failed) AS flagged,
    count(*) FILTER (failed IS NULL) AS no_verdict
FROM (
    SELECT part, judge, failed, min(slice) AS slice FROM read_parquet($path) WHERE id NOTNULL
    GROUP BY part, judge, id, failed
    UNION ALL
    SELECT part, judge, failed, slice FROM read_parquet($path) WHERE id IS NULL
)
GROUP BY GROUPING SETS ((part, judge), (part, judge, slice))
QUALIFY row_number() OVER (PARTITION BY part, judge ORDER BY count(*) DESC, slice NULLS FIRST) <= $most
