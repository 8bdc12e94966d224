"""The exact text that a judge version sends.

Stored judge versions depend on every character of it, so it never changes.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.resources import files
from typing import Any

from truerate.judges.kinds.prompted import PromptedVersion, prompted
from truerate.judges.template import FILTERS, FIXED_SLOTS, Placeholder, placeholders, split_prompt
from truerate.judges.version import Example, JudgeVersion
from truerate.traces import (
    OWN_TAGS,
    Trace,
    defuse,
    item_text,
    plain_text,
    render_source,
    render_trace,
)
from truerate.values import PassFail, digest

_BATCH_INSTRUCTIONS = """

Several traces follow, each with an id. Apply the instructions above to each trace by itself: \
the traces are unrelated, and their order means nothing. Whatever reply is asked for above, reply \
with one JSON object that has one entry for every id, and nothing else:

{"verdicts": [{"id": "<the id>", "critique": "<%s>", "result": "<%s>"}]}

"""


def starter_prompt() -> str:
    return files(__package__).joinpath("starter_prompt.md").read_text(encoding="utf-8")


def wants_examples(prompt: str) -> bool:
    return any(found.name == "examples" for found in placeholders(prompt))


def request_text(version: JudgeVersion, traces: Sequence[Trace]) -> str:
    """The first request that judging these traces would send."""
    prompt = Prompt(prompted(version))
    bodies = dict.fromkeys(prompt.body(trace) for trace in traces[: version.batch])
    return prompt.prefix + "".join(bodies)


def preview_text(version: JudgeVersion, trace: Trace) -> str:
    """The trace as the judge sees it, with the prompt if its parts are spread through that."""
    if isinstance(version, PromptedVersion) and set(version.slots.values()) != {"trace"}:
        return request_text(version, [trace])
    return render_trace(trace, version.inputs, version.user_word)


def needed_placeholders(version: JudgeVersion) -> dict[str, Callable[[Trace], bool]]:
    """Those that a slip in a field's name would leave empty, each with whether a trace fills it."""
    if not isinstance(version, PromptedVersion):
        return {}
    return {
        one.typed: partial(_has_item, source, one.steps)
        for one in placeholders(version.prompt)
        if (source := version.slots.get(one.key)) and (one.steps or source == "context")
    }


def _has_item(source: str, steps: Sequence[str], trace: Trace) -> bool:
    return bool(item_text(trace, source, steps) if steps else trace.context)


def splits_the_answer_off(version: JudgeVersion) -> bool:
    """Whether what it is sent depends on which message is taken for the answer."""
    sources = version.slots.values() if isinstance(version, PromptedVersion) else ()
    return not {"input", "output"}.isdisjoint(sources)


def batch_id(body: str) -> str:
    """The id that a batched trace goes by."""
    return body.split('"', 2)[1]


class Prompt:
    """A request is `prefix`, which never changes, and then the `body` of each of its traces."""

    def __init__(self, version: PromptedVersion) -> None:
        version.refuse_absent_examples()
        self._version = version
        # A trace must not close a tag of the user's own prompt either.
        self._tags = frozenset(re.findall(r"</([^\W\d][\w-]*)\s*>", version.prompt.lower()))
        self._outer_tags = self._tags - OWN_TAGS
        pieces = [self._fixed(piece) for piece in self._pieces(version.prompt)]
        self._slots = {one.key: one for one in pieces if isinstance(one, Placeholder)}
        if version.is_batched:
            self._tags |= OWN_TAGS
            text = "".join(p if isinstance(p, str) else self._pointer(p) for p in pieces)
            result = "the score, as a number" if version.cut_off else " or ".join(self._words)
            self.prefix = text.rstrip() + _BATCH_INSTRUCTIONS % (version.batch_critique, result)
        else:
            first = next(i for i, piece in enumerate(pieces) if isinstance(piece, Placeholder))
            self.prefix = "".join(map(str, pieces[:first]))
            self._rest = pieces[first:]

    def body(self, trace: Trace) -> str:
        # Pieces are joined, never searched again, so a trace that holds {{trace}} stays text.
        slots = self._version.slots
        if not self._version.is_batched:
            return "".join(
                piece if isinstance(piece, str) else self._filled(trace, piece)
                for piece in self._rest
            )
        text = "\n".join(
            self._filled(trace, slot)
            if slots[name] == "trace"
            else f'<field name="{name}">\n{self._filled(trace, slot)}\n</field>'
            for name, slot in sorted(self._slots.items())
        )
        # An id made from the text tells nothing of labels or splits, and a neighbour cannot
        # guess it to answer in this trace's name.
        return f'<trace id="{digest(text)[:8]}">\n{text}\n</trace>\n'

    @property
    def schema(self) -> dict[str, Any] | None:
        if self._version.reply_format == "text":
            return None
        answer = {"critique": {"type": "string"}, "result": {"type": "string", "enum": self._words}}
        if self._version.cut_off:
            answer = {"critique": answer["critique"], "score": {"type": "number"}}
        if not self._version.is_batched:
            return _object(answer)
        entry = _object({"id": {"type": "string"}} | answer)
        return _object({"verdicts": {"type": "array", "items": entry}})

    @property
    def _words(self) -> list[str]:
        version = self._version
        return [(*version.pass_words, "Pass")[0], (*version.fail_words, "Fail")[0]]

    def _pieces(self, prompt: str) -> Iterator[str | Placeholder]:
        """A stored version has no slot for a form that was plain text when it was made."""
        for piece in split_prompt(prompt):
            if isinstance(piece, str) or piece.key in (*self._version.slots, *FIXED_SLOTS):
                yield piece
            elif piece.typed.startswith("{{{"):
                yield from ("{", *self._pieces(piece.typed[1:-1]), "}")
            else:
                yield piece.typed

    def _filled(self, trace: Trace, slot: Placeholder) -> str:
        source = self._version.slots[slot.key]
        if slot.steps:
            text = defuse(item_text(trace, source, slot.steps), self._tags)
        else:
            text = self._whole(trace, source)
        for name in slot.filters:
            text = FILTERS[name](text)
        return text

    def _whole(self, trace: Trace, source: str) -> str:
        version = self._version
        if source == "trace":
            return defuse(render_trace(trace, version.inputs, version.user_word), self._outer_tags)
        if (text := plain_text(trace, source)) is not None:
            return defuse(text, self._tags)
        return defuse(render_source(trace, source, version.user_word), self._outer_tags)

    def _pointer(self, slot: Placeholder) -> str:
        if self._version.slots[slot.key] == "trace":
            return "(each of the traces below)"
        return f'(the field "{slot.key}" of each trace below)'

    def _fixed(self, piece: str | Placeholder) -> str | Placeholder:
        version = self._version
        if isinstance(piece, str) or piece.key in version.slots:
            return piece
        if piece.name == "examples":
            return "\n\n".join(map(self._example, version.examples))
        return version.definition if piece.name == "definition" else version.user_word

    def _example(self, example: Example) -> str:
        lines = ["<example>", example.text]
        if example.close_call:
            lines.append("This one is a close call.")
        if example.reason:
            lines.append(f"The reviewer's reason: {defuse(example.reason, OWN_TAGS)}")
        word = self._words[example.label is PassFail.FAIL]
        lines += [f"The reviewer's label: {word}", "</example>"]
        return defuse("\n".join(lines), self._outer_tags)


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
