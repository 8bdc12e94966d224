"""Parquet tables, the views over them, locking and migrations."""
