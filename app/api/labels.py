"""Giving labels: by hand, or from a queue."""

from truerate.app.api.base import ProjectBase


class LabelMethods(ProjectBase):
    pass
