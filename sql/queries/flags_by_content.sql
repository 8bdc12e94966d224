-- A judged sample's traces, with exact duplicates in one row.
SELECT content_hash, count(*), count(*) FILTER (verdict = 'fail'), count(*) FILTER (verdict IS NULL)
FROM {stored.verdicts}
WHERE run_id = $run_id
GROUP BY content_hash
ORDER BY content_hash
