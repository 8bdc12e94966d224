-- A trace that was lent to tuning can go back to the examples within one test set.
SELECT mode, trace_id, arg_max(split, (test_set, NOT lent)) AS split, max(test_set) AS test_set
FROM {stored.assignments}
GROUP BY mode, trace_id
