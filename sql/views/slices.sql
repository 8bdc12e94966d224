SELECT * EXCLUDE (evidence) FROM {_slices}
