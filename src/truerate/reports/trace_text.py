"""A trace as a person reads it in the terminal."""

from collections.abc import Iterable, Iterator

import orjson

from truerate.judges import fields_to_show
from truerate.project_folder import ProjectFolder
from truerate.traces import ToolUse, Trace


def trace_lines(project: ProjectFolder, mode: str, traces: Iterable[Trace]) -> Iterator[list[str]]:
    """Each trace, with the fields that the mode's judges see and no others."""
    fields, user_word = fields_to_show(project, mode), project.settings.project.user_word
    for trace in traces:
        parts = [("context", text) for text in fields.context(trace)]
        for step in fields.steps(trace):
            if isinstance(step, ToolUse):
                parts += [(f"called {call.name}", call.arguments) for call in step.calls]
                parts += [(f"{one.name or 'tool'} returned", one.text) for one in step.results]
                parts += [("(note)", step.remark)] if step.remark else []
            else:
                parts.append((user_word if step.role == "user" else step.role, step.text))
        for name, value in fields.of(trace).items():
            parts.append((name, value if isinstance(value, str) else orjson.dumps(value).decode()))
        yield [labelled(who, text) for who, text in parts]


def labelled(who: str, text: str) -> str:
    # Later lines are indented, so that a trace's text cannot pass for another speaker.
    return f"  {who}: " + "\n      ".join(text.splitlines())
