SELECT mode, test_set FROM {stored.final_tests}
UNION
SELECT mode, test_set FROM {stored.claims} WHERE fingerprint IS NULL
