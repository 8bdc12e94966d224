SELECT * EXCLUDE (turns, copy_key) FROM {stored.traces}
