SELECT * FROM {stored.final_tests}
