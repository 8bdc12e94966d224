"""The fields in which judges that ran elsewhere left their verdicts and explanations."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from truerate.judges.kinds.choice import build_version
from truerate.judges.version import JudgeVersion
from truerate.project_folder import ProjectFolder
from truerate.traces import Trace, without


def recorded_versions(project: ProjectFolder) -> dict[str, JudgeVersion]:
    """Judge -> its version, for the recorded ones. No other judge's prompt needs to be sound."""
    return {
        name: build_version(
            judge, definition=project.definition(judge.mode), user_word="", prompt="", examples=()
        )
        for name, judge in project.settings.judges.items()
        if judge.verdict_field
    }


def verdict_fields(project: ProjectFolder) -> tuple[str, ...]:
    """A reviewer who saw one would not be blind, and none says what kind of trace it is."""
    versions = recorded_versions(project).values()
    return tuple(dict.fromkeys(name for one in versions for name in one.recorded_fields))


def without_fields(fields: Mapping[str, Any], names: Iterable[str]) -> Mapping[str, Any]:
    for name in names:
        fields = without(fields, tuple(name.split(".")))
    return fields


@dataclass(frozen=True)
class ShownFields:
    """The named fields to show beside a trace, less any recorded verdict that lies inside one."""

    names: tuple[str, ...]
    hidden: tuple[str, ...]

    def of(self, trace: Trace) -> dict[str, Any]:
        blind = replace(trace, fields=without_fields(trace.fields, self.hidden))
        values = {name: blind.field_value(name) for name in self.names}
        return {name: value for name, value in values.items() if value is not None}
