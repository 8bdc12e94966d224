SELECT * FROM {stored.runs}
