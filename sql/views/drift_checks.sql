SELECT * FROM {stored.drift_checks}
