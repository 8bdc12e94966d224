"""The library's messages end in a command to type. Here that becomes a link to its page."""

import re
import shlex
from dataclasses import dataclass
from urllib.parse import urlencode

# "..., then run: truerate fresh tone" at the very end, or `truerate label tone` anywhere.
_LAST_COMMAND = re.compile(r"(?:(?:,? then)? run:| with:|^run:|:) (truerate [^`\n]+)$", re.I)
_FIRST_LABEL = re.compile(r"(.*) with `(truerate label [^`]+)`", re.S)
_QUOTED = re.compile(r"`([^`]+)`")
_JUDGE_PAGES = {
    "tune": ("Tune the judge", "tune"),
    "run": ("Tune the judge", "tune"),
    "disagreements": ("Read the disagreements", "disagreements"),
    "final": ("Go to the final test", "final"),
    "audit": ("Go to the audit", "production#audit"),
    "estimate": ("Estimate the rate", "production"),
}


@dataclass(frozen=True)
class Piece:
    text: str
    link: str | None = None
    is_code: bool = False


@dataclass(frozen=True)
class Advice:
    pieces: tuple[Piece, ...]
    action: Piece | None


def advice(message: str) -> Advice:
    found = _LAST_COMMAND.search(message)
    if found is None:
        return Advice(_pieces(message), None)
    action = _linked(found[1])
    if action.link and (first := _FIRST_LABEL.fullmatch(message[: found.start()])):
        # The second command cannot work until the labels are given.
        return Advice(_pieces(f"{first[1]} on the Label page."), _linked(first[2]))
    if action.link is None:
        return Advice((*_pieces(message[: found.start(1)]), action), None)
    before = message[: found.start()].rstrip(" ,")
    if found[0].startswith(" with:") and action.link.startswith("/label"):
        before += " on the Label page"
    ending = "" if before.endswith(".") or not before else ":" if ". To " in before else "."
    return Advice(_pieces(before + ending), action)


def _pieces(text: str) -> tuple[Piece, ...]:
    parts = _QUOTED.split(text)
    return tuple(_linked(part) if index % 2 else Piece(part) for index, part in enumerate(parts))


def _linked(command: str) -> Piece:
    try:
        words = shlex.split(command)
    except ValueError:
        words = []
    match words:
        case ["truerate", "status"]:
            return Piece("See the overview", "/")
        case ["truerate", "import", *_]:
            return Piece("Add traces", "/import")
        case ["truerate", "label", mode]:
            return Piece("Label traces", f"/label?{urlencode({'mode': mode})}")
        case ["truerate", "label", mode, "--queue", ("recheck" | "conflicts" | "audit") as tab]:
            return Piece("Open the queue", f"/label?{urlencode({'tab': tab, 'mode': mode})}")
        case ["truerate", "fresh", mode]:
            where = urlencode({"tab": "reserve", "mode": mode})
            return Piece("Start a fresh test", f"/label?{where}")
        case ["truerate", name, judge, *flags] if name in _JUDGE_PAGES and judge[:1].isalnum():
            text, page = _JUDGE_PAGES[name]
            return Piece(text, f"/judges/{judge}/{page}{'?test=1' * ('--test' in flags)}")
    return Piece(command, is_code=True)
