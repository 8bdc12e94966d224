"""The placeholders in a prompt."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from truerate.settings import BUILT_IN_INPUTS

# Filled once for a judge version.
FIXED_SLOTS = ("definition", "user_word", "examples")
# Filled from each trace. Any other source is a field.
TRACE_SLOTS = ("trace", "input", "output", *BUILT_IN_INPUTS)

# Only a name counts, so the braces of JSON are never a placeholder.
_NAME = r"[^\W\d][\w.-]*"
_PLACEHOLDER = re.compile(rf"(\\?)(\{{\{{ *({_NAME}) *\}}\}}|\{{({_NAME})\}})")


@dataclass(frozen=True, slots=True)
class Placeholder:
    name: str
    typed: str
    line: int


def split_prompt(prompt: str) -> Iterator[str | Placeholder]:
    """Text and placeholders in order. A backslash before a placeholder makes it text."""
    done = 0
    for found in _PLACEHOLDER.finditer(prompt):
        yield prompt[done : found.start()]
        backslash, typed, double, single = found.groups()
        line = prompt.count("\n", 0, found.start()) + 1
        yield typed if backslash else Placeholder(double or single, typed, line)
        done = found.end()
    yield prompt[done:]


def placeholders(prompt: str) -> list[Placeholder]:
    return [piece for piece in split_prompt(prompt) if isinstance(piece, Placeholder)]
