"""Prefect tasks, one for each stage of the method."""
