"""A trace as a person reads it in the terminal."""

from collections.abc import Iterable, Iterator

import orjson

from truerate.judges import fields_to_show
from truerate.project_folder import ProjectFolder
from truerate.traces import Trace


def trace_lines(project: ProjectFolder, mode: str, traces: Iterable[Trace]) -> Iterator[list[str]]:
    """Each trace, with the fields that the mode's judges see and no others."""
    fields, user_word = fields_to_show(project, mode), project.settings.project.user_word
    for trace in traces:
        parts = [("context", text) for text in trace.context]
        for message in trace.messages:
            speaker = {"user": user_word, "tool": f"{message.name or 'tool'} returned"}
            if message.text or not message.tool_calls:
                parts.append((speaker.get(message.role, message.role), message.text))
            parts += [(f"called {call.name}", call.arguments) for call in message.tool_calls]
        for name, value in fields.of(trace).items():
            parts.append((name, value if isinstance(value, str) else orjson.dumps(value).decode()))
        yield [labelled(who, text) for who, text in parts]


def labelled(who: str, text: str) -> str:
    # Later lines are indented, so that a trace's text cannot pass for another speaker.
    return f"  {who}: " + "\n      ".join(text.splitlines())
