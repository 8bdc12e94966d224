SELECT * FROM {stored.rounds}
