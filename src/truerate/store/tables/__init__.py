"""Every table, with its columns."""
