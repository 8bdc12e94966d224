SELECT * EXCLUDE (turns) FROM {stored.traces}
