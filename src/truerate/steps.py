"""What to do next, as data. Each front end words it in its own terms."""

import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeVar

Argument = str | int | bool | tuple[str, ...]


@dataclass(frozen=True)
class Step:
    """A method of `truerate.Project`, with arguments under that method's own names."""

    action: str
    arguments: Mapping[str, Argument] = field(default_factory=dict)
    # What it is for, where the sentence before it does not say: "see what it got wrong".
    purpose: str | None = None

    def to(self, purpose: str) -> Self:
        return replace(self, purpose=purpose)

    def to_dict(self) -> dict[str, Any]:
        return {"action": self.action, "arguments": dict(self.arguments)}

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> Any:
        return _dumped_by(cls.to_dict, handler(source))


def step(action: str, /, **arguments: Argument | None) -> Step:
    given = {name: one for name, one in arguments.items() if one is not None and one is not False}
    return Step(action, given)


def as_command(one: Step) -> str:
    """A command to paste, safe whatever the user's ids and file names hold.

    >>> as_command(step("label", mode="tone", queue="audit"))
    'truerate label tone --queue audit'
    """
    options = dict(one.arguments)
    first = options.pop(_POSITIONAL.get(one.action, "judge"), ())
    values = list(first) if isinstance(first, tuple) else [str(first)]
    flags = []
    for name, value in options.items():
        flags += [f"--{name.replace('_', '-')}", *([] if value is True else [str(value)])]
    # Before `--`, an id that starts with a dash would be read as an option.
    dashed = any(value.startswith("-") for value in values)
    words = [*flags, "--", *values] if dashed else [*values, *flags]
    return shlex.join(["truerate", one.action.removesuffix("_traces"), *words])


def as_call(one: Step) -> str:
    """
    >>> as_call(step("label", mode="tone", queue="audit"))
    "project.label(mode='tone', queue='audit')"
    """
    arguments = ", ".join(
        f"{name}={str(value) if isinstance(value, str) else value!r}"
        for name, value in one.arguments.items()
    )
    return f"{'truerate' if one.action == 'init' else 'project'}.{one.action}({arguments})"


_POSITIONAL = {
    **dict.fromkeys(("label", "split", "fresh"), "mode"),
    **dict.fromkeys(("monitor", "backfill"), "monitor"),
    "forget": "trace_ids",
    "import_traces": "source",
    "init": "folder",
    "sql": "query",
}

Words = Callable[[Step], str]


@dataclass(frozen=True)
class Advice:
    """Whole sentences that name no command, and then the steps to take, in order."""

    text: str
    steps: tuple[Step, ...] = ()

    def worded(self, words: Words) -> str:
        """
        >>> Advice("The test is spent.", (step("label"), step("fresh"))).worded(as_command)
        'The test is spent. Run `truerate label`, then run: truerate fresh'
        """
        text, ends = self.text, len(self.steps) - 1
        for place, one in enumerate(self.steps):
            if one.purpose or not place:
                lead = f"To {one.purpose}, run" if one.purpose else "Run"
                text += "." * bool(place) + " " * bool(text.strip()) + lead
            else:
                text += ", then run"
            text += f": {words(one)}" if place == ends else f" `{words(one)}`"
        return text

    def __str__(self) -> str:
        """For a log or a webhook."""
        return self.worded(as_command)

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> Any:
        return _dumped_by(str, handler(source))


def _dumped_by(dump: Callable[[Any], Any], schema: Any) -> Any:
    """How a value appears in `--json`, wherever in a result it stands."""
    return {**schema, "serialization": {"type": "function-plain", "function": dump}}


Line = str | Advice
Some = TypeVar("Some", str, Advice, Line)


def advise(text: str, *steps: Step) -> Advice:
    return Advice(text, steps)


def worded(line: Line, words: Words) -> str:
    return line if isinstance(line, str) else line.worded(words)


def prefixed(prefix: str, line: Some) -> Some:
    if isinstance(line, Advice):
        return replace(line, text=prefix + line.text)
    return prefix + line


def indented(lines: Iterable[Some]) -> Iterator[Some]:
    return (prefixed("  ", line) for line in lines)
