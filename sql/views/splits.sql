SELECT mode, trace_id, arg_max(split, test_set) AS split, max(test_set) AS test_set
FROM {stored.assignments}
GROUP BY mode, trace_id
