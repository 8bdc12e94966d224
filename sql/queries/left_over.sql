-- Traces that an audit, the suspects queue or a list of flagged traces passed over because of their
-- verdict, from the back of the random queue as far as it reached. labels/left_over_traces.py says why.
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
