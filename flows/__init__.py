"""The DAGs: tune, final test, validate, estimate, monitor and re-validate."""
