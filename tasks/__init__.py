"""Prefect tasks, one for each stage of the method."""

from truerate.tasks.process import importing_prefect

with importing_prefect():
    import prefect.main
