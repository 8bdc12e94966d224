-- Of the traces in $path that a round or test of this version gave a verdict, how many now have the other.
WITH measured AS (
    SELECT trace_id, content_hash, reported_model, arg_min(verdict, finished_at) AS was
    FROM {stored.verdicts} JOIN {stored.runs} USING (run_id, fingerprint)
    WHERE fingerprint = $fingerprint AND purpose IN ('tuning', 'final_test') AND verdict IS NOT NULL
    GROUP BY ALL
)
SELECT count(*) FILTER (verdict <> was), count(*)
FROM read_parquet($path) fresh JOIN measured USING (trace_id, content_hash)
WHERE verdict IS NOT NULL AND fresh.reported_model IS NOT DISTINCT FROM measured.reported_model
