SELECT * FROM {stored.estimates}
