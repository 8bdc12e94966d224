"""Takes a reply apart into its JSON objects and its prose, leaving out the model's thinking."""

import json
import re
from dataclasses import dataclass
from typing import Any

_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2064\ufeff]")
_LANDMARK = re.compile(r'\{\s*"|<(/?)(?:think|thinking|thought|scratchpad)>', re.IGNORECASE)
_EMOJI = "[\u2600-\u27bf\u2b50-\u2b55\ufe0f\U0001f300-\U0001faff]"
_DECORATIONS = (
    (r"\\(?:text|textbf|mathrm|mathbf)\{ *", r" *\}", r"\1"),
    # A boxed number is more often a sum's answer than a verdict.
    (
        r"(?<!\bor )(?<![/$])(?:\${1,2}|\\\()?\\boxed\{ *(?!\d)",
        r" *\}(?:\${1,2}|\\\))?(?! *(?:or\b|/))",
        r"[[\1]].",
    ),
    (r"(?:\\boxed\{|\\\(|\${1,2})", r"(?:\}|\\\)|\${1,2})", r"\1"),
    # In "Pass (Fail at first)" the brackets start a remark.
    (r"(?:(?<![\w)] )(?<!\w)|(?<= is ))\([ *]*", r"[ *]*\)", r"\1"),
    (rf"(?<!{_EMOJI}){_EMOJI}++[ *]*+", r"\b", r"\1"),
    (r"\b", rf"[ *]*+{_EMOJI}++", r"\1"),
)


class Pairs(list[tuple[str, Any]]):
    """A JSON object that keeps a repeated key, where a dict would silently take the last."""

    def values_of(self, *keys: str) -> list[Any]:
        return [value for key, value in self if key.lower() in keys]


@dataclass(frozen=True, slots=True)
class Scanned:
    # Each object with the text that it was read from.
    objects: list[tuple[Pairs, str]]
    prose: str


_DECODER = json.JSONDecoder(object_pairs_hook=Pairs, strict=False)


def visible(text: str) -> str:
    return text if text.isascii() else _INVISIBLE.sub("", text)


def undecorated(prose: str, word: str) -> str:
    r"""Without the LaTeX, brackets and emoji round each match of `word`.

    >>> undecorated(r"Verdict: (Fail). So $\boxed{\text{Fail}}$", "Fail")
    'Verdict: Fail. So [[Fail]].'
    """
    for before, after, plain in _DECORATIONS:
        prose = re.sub(rf"{before}({word}){after}", plain, prose, flags=re.IGNORECASE)
    return prose


def scan(reply: str) -> Scanned:
    """One pass from the left, so a tag inside a JSON string is never taken for thinking."""
    reply = visible(reply).replace("\r\n", "\n")
    objects: list[tuple[Pairs, str]] = []
    prose: list[str] = []
    kept = position = 0
    thinking = False
    while found := _LANDMARK.search(reply, position):
        position = found.end()
        if found[1] == "/":
            # Some servers drop the opening tag, so all that came before was a draft.
            objects, prose, kept, thinking = [], [], position, False
        elif found[1] == "":
            thinking = True
        else:
            try:
                value, position = _DECODER.raw_decode(reply, found.start())
            except RecursionError:
                return Scanned([], "")
            except ValueError:
                continue
            objects.append((value, reply[found.start() : position]))
            prose.append(reply[kept : found.start()])
            kept = position
    if thinking:
        return Scanned([], "")
    return Scanned(objects, "\n".join([*prose, reply[kept:]]).strip())
