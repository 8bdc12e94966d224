"""Which traces are so alike that they stay in one split and count as one in a range."""

from collections.abc import Sequence
from typing import Protocol

from truerate.project import Project


class Grouped(Protocol):
    @property
    def trace_id(self) -> str: ...
    @property
    def content_hash(self) -> str: ...
    @property
    def group_id(self) -> str | None: ...


def group_names(project: Project, traces: Sequence[Grouped]) -> dict[str, str]:
    """Trace id -> the name of its group. Exact duplicates tie two groups into one."""
    parent: dict[str, str] = {}

    def root(content: str) -> str:
        while (above := parent.setdefault(content, content)) != content:
            parent[content] = content = parent[above]
        return content

    first_in_group: dict[str, str] = {}
    for trace in traces:
        if trace.group_id is not None:
            first = first_in_group.setdefault(trace.group_id, trace.content_hash)
            lower, higher = sorted((root(first), root(trace.content_hash)))
            parent[higher] = lower
    return {trace.trace_id: root(trace.content_hash) for trace in traces}
