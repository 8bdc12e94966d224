"""Views and queries, as .sql files."""
