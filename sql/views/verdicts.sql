-- A final test's verdicts appear when it is complete. A sampled trace's verdict disappears while
-- that trace is sealed for a test.
SELECT run.judge, run.mode, run.purpose, verdict.*, run.finished_at AS judged_at
FROM {stored.verdicts} AS verdict
JOIN {runs} AS run USING (run_id)
ANTI JOIN {_sealed} AS sealed
    ON sealed.mode = run.mode AND sealed.content_hash = verdict.content_hash
    AND run.purpose = 'sample'
WHERE run.purpose <> 'final_test' OR run_id IN (SELECT final_test_id FROM {stored.final_tests})
