"""A against B: two periods, or two values of a field."""
