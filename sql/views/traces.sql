SELECT * FROM {stored.traces}
