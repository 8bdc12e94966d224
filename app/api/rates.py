"""The true failure rate: estimates, audits, differences and the gate."""

from truerate.app.api.base import ProjectBase


class RateMethods(ProjectBase):
    pass
