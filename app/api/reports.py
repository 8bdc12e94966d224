"""Where each judge stands."""

from truerate.app.api.base import ProjectBase


class ReportMethods(ProjectBase):
    pass
