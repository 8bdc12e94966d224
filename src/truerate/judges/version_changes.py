"""How two versions of a judge differ, with the changes that no eye would see made visible."""

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

from truerate.judges.version import JudgeVersion, changed_parts, describe_changes

_NOT_PICKED_YET = "None yet for the new inputs. The next round picks them."
CONTEXT_LINES = 2
_MARKS = {"\n": "↵", "\t": "→", " ": "·"}
# Spaces at either end of a line or in a row, and all else that is not plain ASCII.
_MAY_BE_HIDDEN = re.compile(r"^ +| +$| {2,}|[^ -~]")


@dataclass(frozen=True)
class Piece:
    text: str
    changed: bool = False


@dataclass(frozen=True)
class ChangedLine:
    # A space for a line that stays, and @ for lines that are left out.
    sign: Literal["-", "+", " ", "@"]
    pieces: tuple[Piece, ...]

    def __str__(self) -> str:
        return f"{self.sign.replace('@', ' ')} {''.join(one.text for one in self.pieces)}"


@dataclass(frozen=True)
class PartChange:
    name: str
    lines: tuple[ChangedLine, ...]


def changes_between(before: JudgeVersion, after: JudgeVersion) -> list[PartChange]:
    old, new = before.part_values, after.part_values
    changes = {
        key: text_changes(_text(old.get(key)), _text(new.get(key)))
        for key in changed_parts(before.parts, after.parts)
    }
    # Examples are kept for each way of showing a trace, so these are not lost, as a diff would say.
    if "the examples" in changes and "the inputs" in changes and not after.examples:
        changes["the examples"] = (ChangedLine(" ", (Piece(_NOT_PICKED_YET),)),)
    return [PartChange(describe_changes([key]), lines) for key, lines in changes.items()]


def text_changes(before: str, after: str) -> tuple[ChangedLine, ...]:
    r"""
    >>> for line in text_changes("Be fair.\nSay why.", "Be\xa0fair.\nSay why.\n"):
    ...     print(line)
    - Be·fair.↵
    - Say why.
    + Be[no-break space]fair.↵
    + Say why.↵
    """
    old, new = (re.findall(r".*\n|.+", text) for text in (before, after))
    lines: list[ChangedLine] = []
    for group in SequenceMatcher(None, old, new, False).get_grouped_opcodes(CONTEXT_LINES):
        if lines:
            lines.append(ChangedLine("@", (Piece("…"),)))
        for kind, start, end, new_start, new_end in group:
            if kind == "equal":
                lines += [ChangedLine(" ", (Piece(one.rstrip("\n")),)) for one in old[start:end]]
            else:
                lines += _replaced("".join(old[start:end]), "".join(new[new_start:new_end]))
    return tuple(lines)


def _replaced(before: str, after: str) -> Iterator[ChangedLine]:
    old, new = (re.findall(r"\w+|\W", text) for text in (before, after))
    same = SequenceMatcher(None, old, new).get_matching_blocks()
    yield from _lines("-", old, {at for one in same for at in range(one.a, one.a + one.size)})
    yield from _lines("+", new, {at for one in same for at in range(one.b, one.b + one.size)})


def _lines(sign: Literal["-", "+"], words: Sequence[str], kept: set[int]) -> Iterator[ChangedLine]:
    pieces: list[Piece] = []
    for at, word in enumerate(words):
        changed = at not in kept
        if pieces and pieces[-1].changed == changed:
            pieces[-1] = Piece(pieces[-1].text + word, changed)
        else:
            pieces.append(Piece(word, changed))
        if word == "\n" or at == len(words) - 1:
            yield ChangedLine(sign, tuple(map(_visible, pieces)))
            pieces = []


def _visible(piece: Piece) -> Piece:
    if not piece.changed:
        return Piece(piece.text.replace("\n", _MARKS["\n"]))
    return Piece(_MAY_BE_HIDDEN.sub(lambda run: "".join(map(_mark, run[0])), piece.text), True)


def _mark(character: str) -> str:
    if character in _MARKS or character.isprintable():
        return _MARKS.get(character, character)
    return f"[{unicodedata.name(character, f'U+{ord(character):04X}').lower()}]"


def _text(value: object) -> str:
    match value:
        case str():
            return value
        case None | [] | False:
            return "(none)"
        case [*names] if all(isinstance(name, str) for name in names):
            return ", ".join(map(str, names))
        case [*items]:
            return "\n".join(map(_text, items))
    return json.dumps(value, ensure_ascii=False, sort_keys=True)
