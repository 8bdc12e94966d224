SELECT * EXCLUDE (turns, copy_key, id_field) FROM {stored.traces}
