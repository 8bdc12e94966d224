"""Tuning a judge, and its final test."""

from truerate.app.api.base import ProjectBase


class ValidationMethods(ProjectBase):
    pass
