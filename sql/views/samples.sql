SELECT * FROM {stored.samples}
