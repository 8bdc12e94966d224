"""The placeholders in a prompt."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from truerate.errors import BadInput
from truerate.settings import BUILT_IN_INPUTS

# Filled once for a judge version.
FIXED_SLOTS = ("definition", "user_word", "examples")
# Filled from each trace. Any other source is a field.
TRACE_SLOTS = ("trace", "input", "output", *BUILT_IN_INPUTS)
FILTERS: dict[str, Callable[[str], str]] = {
    "trim": str.strip,
    "lower": str.lower,
    "upper": str.upper,
    "safe": str,
}

# Only what starts with a name counts, so the braces of JSON are never a placeholder.
_NAME = r"[^\W\d][\w.-]*"
_STEP = r"""\[(-?\d+)\]|\[["']([\w .-]+)["']\]|\.([\w-]+)"""
_STEPS = rf"(?=\[)(?:{_STEP})+"
_INSIDE = rf"{_NAME}(?:{_STEPS})?(?: *\|[^{{}}\n]+?)?"
_PLACEHOLDER = re.compile(
    rf"(?P<backslash>\\?)(?P<typed>(?<!\{{)\{{\{{\{{ *{_INSIDE} *\}}\}}\}}(?!\}})"
    rf"|\{{\{{ *{_INSIDE} *\}}\}}|\{{{_NAME}(?:{_STEPS})?\}}"
    # What other template languages would work out. It is found only so that it can be refused.
    rf"|(?P<logic>\{{%-? *(?:if|for|set)\b[^\n]*?%\}}|\{{\{{[#^] *{_NAME}[^{{}}\n]*\}}\}}"
    rf"|\{{\{{ *{_NAME}(?:[\[(]| +(?:or|if) +[\"'])[^{{}}\n]*\}}\}}))"
)


@dataclass(frozen=True, slots=True)
class Placeholder:
    name: str
    typed: str
    line: int
    # The indexes and keys of `refs[0]["text"]`.
    steps: tuple[str, ...] = ()
    filters: tuple[str, ...] = ()
    is_logic: bool = False

    @property
    def key(self) -> str:
        """Its entry in a version's slots. Each form has its own, and so its own fingerprint."""
        if self.typed.strip("{} ") == self.name and not self.typed.startswith("{{{"):
            return self.name
        return re.sub(r"\W+", "_", " ".join((self.name, *self.steps, *self.filters))) + "_"


def split_prompt(prompt: str) -> Iterator[str | Placeholder]:
    """Text and placeholders in order. A backslash before a placeholder makes it text."""
    done = 0
    for found in _PLACEHOLDER.finditer(prompt):
        yield prompt[done : found.start()]
        line = prompt.count("\n", 0, found.start()) + 1
        yield found["typed"] if found["backslash"] else _placeholder(found, line)
        done = found.end()
    yield prompt[done:]


def placeholders(prompt: str) -> list[Placeholder]:
    return [piece for piece in split_prompt(prompt) if isinstance(piece, Placeholder)]


def refuse_unfillable(found: Placeholder, source: str | None, file: str | None) -> None:
    is_whole = found.name in FIXED_SLOTS if source is None else source in TRACE_SLOTS
    if found.is_logic:
        why = "truerate works out no conditions, loops or calls"
    elif not FILTERS.keys() >= set(found.filters):
        why = f"the only filters are {', '.join(FILTERS)}"
    elif found.steps and is_whole and source != "context":
        why = "only context and fields have items"
    elif found.key != found.name and source is None and is_whole:
        why = f"it has only the form {{{{{found.name}}}}}"
    else:
        return
    raise BadInput(
        f"{file}, line {found.line}: {found.typed} cannot be filled: {why}. Put the finished value "
        f"in a field of the traces. To send it as text, write \\{found.typed}."
    )


def _placeholder(found: re.Match[str], line: int) -> Placeholder:
    typed = found["typed"]
    if found["logic"]:
        return Placeholder(typed, typed, line, is_logic=True)
    path, *filters = (piece.strip() for piece in typed.strip("{}").split("|"))
    name = path.partition("[")[0]
    steps = tuple("".join(step) for step in re.findall(_STEP, path[len(name) :]))
    return Placeholder(name, typed, line, steps, tuple(filters))
