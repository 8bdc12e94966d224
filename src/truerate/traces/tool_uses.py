"""Each tool call beside its own result, for a person to read.

A stored result names its tool, and has no id. Where that does not tell which call it answers, the
calls and results are shown together, and no pair is guessed.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from truerate.traces.model import Message, ToolCall


@dataclass(frozen=True, slots=True)
class ToolUse:
    """Most often one call and its result. Either may be missing."""

    calls: tuple[ToolCall, ...]
    results: tuple[Message, ...]

    @property
    def remark(self) -> str | None:
        if not self.results:
            return "No result follows this call."
        if self.calls and len(self.calls) + len(self.results) > 2:
            return "The trace does not say which of these results answers which call."
        return None


def reading_order(messages: Sequence[Message]) -> Iterator[Message | ToolUse]:
    """A result that came after something else was said stays there, since that may be the fault."""
    runs = [list(run) for _, run in groupby(messages, lambda m: (m.role, bool(m.tool_calls)))]
    for before, run, after in zip([[], *runs], runs, [*runs[1:], []], strict=False):
        if run[0].role == "tool":
            if not (before and before[0].tool_calls):
                yield from (ToolUse((), (result,)) for result in run)
        elif run[0].tool_calls:
            yield from _with_results(run, [one for one in after if one.role == "tool"])
        else:
            yield from run


def _with_results(asking: list[Message], results: list[Message]) -> Iterator[Message | ToolUse]:
    calls = [call for message in asking for call in message.tool_calls]
    uses, strays = _uses(calls, results, last_is_alone=len(asking[-1].tool_calls) == 1)
    place = 0
    for message in asking:
        if message.text:
            yield replace(message, tool_calls=())
        places = range(place, place := place + len(message.tool_calls))
        yield from (uses[at] for at in places if at in uses)
    yield from (ToolUse((), (result,)) for result in strays)


def _uses(
    calls: list[ToolCall], results: list[Message], *, last_is_alone: bool
) -> tuple[dict[int, ToolUse], list[Message]]:
    """The uses, by the place of their first call, and the results that no call here asked for."""
    named: defaultdict[str | None, list[Message]] = defaultdict(list)
    for result in results:
        named[result.name or None].append(result)
    places: defaultdict[str | None, list[int]] = defaultdict(list)
    for at, call in enumerate(calls):
        places[call.name if call.name in named else None].append(at)
    uses = {at: ToolUse((call,), ()) for at, call in enumerate(calls)}
    for name, own in places.items():
        if answers := named.pop(name, None):
            # The readers put the result of a tool that was called twice straight after its call.
            if name and last_is_alone and len(results) == 1 and own[-1] == len(calls) - 1:
                own = own[-1:]
            for at in own[1:]:
                del uses[at]
            uses[own[0]] = ToolUse(tuple(calls[at] for at in own), tuple(answers))
    return uses, [result for result in results if (result.name or None) in named]
