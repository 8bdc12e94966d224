SELECT * FROM {stored.versions}
