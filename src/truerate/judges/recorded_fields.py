"""The fields in which judges that ran elsewhere left their verdicts and explanations."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from truerate.judges.kinds.choice import build_version
from truerate.judges.version import JudgeVersion
from truerate.project_folder import ProjectFolder
from truerate.traces import Message, ToolUse, Trace, blind_passages, reading_order, without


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
    kept: Mapping[str, Any] = without(fields, *((name,) for name in names))
    return kept


@dataclass(frozen=True)
class ShownFields:
    """What a person is shown of a trace: nothing that holds a recorded verdict or a label."""

    names: tuple[str, ...]
    hidden: tuple[str, ...]
    # The field that the project reads context from, if it names one.
    context_field: str | None = None

    def of(self, trace: Trace) -> dict[str, Any]:
        blind = replace(trace, fields=without_fields(trace.fields, self.hidden))
        values = {name: blind.field_value(name) for name in self.names}
        return {name: value for name, value in values.items() if value is not None}

    def context(self, trace: Trace) -> tuple[str, ...]:
        return blind_passages(trace, self.hidden, self.context_field)

    def steps(self, trace: Trace) -> list[Message | ToolUse]:
        return list(reading_order(trace.messages))

    def raw(self, trace: Trace) -> dict[str, Any]:
        """The same parts as they are stored, with the messages in their own order."""
        parts = {"context": self.context(trace), "fields": self.of(trace)}
        held = {name: part for name, part in parts.items() if part}
        return {"id": trace.id, "messages": trace.content["messages"], **held}
