-- Unlabelled traces that an audit or the suspects queue went past because of their verdict. Both take
-- from the far end of the random queue, so as far as they reached, what remains of the judged sample
-- is short of flags: a test made from it would hold the judge's misses without its catches.
WITH label AS (
    SELECT trace_id, content_hash, picked FROM {labels} WHERE mode = $mode AND NOT withdrawn
),
taken AS (
    SELECT run_id, sample_trace_id AS trace_id
    FROM {stored.audit_draws} JOIN {stored.audits} USING (audit_id)
    UNION ALL
    SELECT run_id, trace_id FROM {stored.verdicts}
    WHERE verdict = 'fail'
      AND run_id IN (SELECT run_id FROM {stored.runs} WHERE purpose = 'sample' AND mode = $mode)
      AND content_hash IN (SELECT content_hash FROM label WHERE picked = 'suspect')
),
reach AS (SELECT run_id, min(hash(trace_id, 'queue', $seed)) AS place FROM taken GROUP BY run_id)
SELECT trace_id
FROM {stored.verdicts}
JOIN reach USING (run_id)
SEMI JOIN {stored.traces} USING (trace_id, content_hash)
WHERE hash(trace_id, 'queue', $seed) >= place AND trace_id NOT IN (SELECT trace_id FROM label)
