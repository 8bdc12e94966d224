"""Following the rate on a schedule."""

from truerate.app.api.base import ProjectBase


class MonitorMethods(ProjectBase):
    pass
