"""For the studio, until it runs its jobs through the Python API."""

from truerate.deployments import on_server

on_prefect_if_configured = on_server
