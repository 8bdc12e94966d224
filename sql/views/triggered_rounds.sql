SELECT * FROM {stored.triggered_rounds}
