"""Traces and results in and out: import, sheet, forget, export and sql."""

from truerate.app.api.base import ProjectBase


class TraceMethods(ProjectBase):
    pass
