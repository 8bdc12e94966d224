"""Dealing labels into splits, and starting a fresh test."""

from truerate.app.api.base import ProjectBase


class SplitMethods(ProjectBase):
    pass
