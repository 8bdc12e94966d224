-- Traces that an audit, the suspects queue or a list of flagged traces went past because of their
-- verdict. Each takes from the far end of the random queue, so as far as they reached, the judged
-- sample is short of flags: a test made from it would hold the misses without the catches.
-- It reads no label, so that its answer is kept from one label to the next.
WITH taken AS (
    SELECT run_id, sample_trace_id AS trace_id
    FROM {stored.audit_draws} JOIN {stored.audits} USING (audit_id)
    UNION ALL
    SELECT run_id, trace_id FROM {stored.verdicts}
    WHERE verdict = 'fail'
      AND run_id IN (SELECT run_id FROM {stored.runs} WHERE purpose = 'sample' AND mode = $mode)
      AND content_hash IN (SELECT unnest($picked::VARCHAR[]))
),
reach AS (
    SELECT run_id, min({_queue_place}) AS place
    FROM taken LEFT JOIN {stored.kept_places} USING (trace_id)
    GROUP BY run_id
)
SELECT trace_id
FROM {stored.verdicts}
JOIN reach USING (run_id)
SEMI JOIN {stored.traces} USING (trace_id, content_hash)
LEFT JOIN {stored.kept_places} USING (trace_id)
WHERE {_queue_place} >= place
