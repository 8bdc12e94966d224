"""The one reply parser. When in doubt it reads no verdict."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from truerate.judges.reply_parts import Pairs, scan, undecorated, visible
from truerate.models import storable
from truerate.values import PassFail

_MAIN_KEYS = ("result", "verdict")
_OTHER_KEYS = ("answer", "label", "grade", "judgment", "judgement", "decision", "rating", "score")
_CRITIQUE_KEYS = ("critique", "reasoning", "reason", "explanation", "rationale", "analysis")
_MARKS = "*_`\"'[]#\u201c\u201d \t"
_MARK = f"[{re.escape(_MARKS)}]"
_FENCE = re.compile(r"^\s*```\w*\s*$", re.MULTILINE)
_CONFIDENCE = re.compile(rf"\bconfidence{_MARK}*:{_MARK}*(\d*\.?\d+ ?%?)(?![\d/])", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Reading:
    verdict: PassFail | None = None
    critique: str | None = None
    # The chance of fail, when the reply states its confidence.
    confidence: float | None = None


class ReplyParser:
    def __init__(self, pass_words: Sequence[str] = (), fail_words: Sequence[str] = ()) -> None:
        self._declared = {word.lower(): PassFail.PASS for word in pass_words}
        self._declared |= {word.lower(): PassFail.FAIL for word in fail_words}
        self.words = {"pass": PassFail.PASS, "fail": PassFail.FAIL} | self._declared
        word = "|".join(map(re.escape, sorted(self.words, key=len, reverse=True)))
        self._any_word = word
        key = "|".join(_MAIN_KEYS + _OTHER_KEYS)
        # A word counts only where its clause ends: "No." is a verdict and "No doubt" is not.
        ended = (
            rf"(?={_MARK}*+(?:$|[.,:](?!\d)|[;!}}<(\u2013\u2014]|(?<= )- ))"
            rf"(?![^\w\n]*+(?:or |and )?(?!(?P=word))(?:{word}){_MARK}*+(?:$|[.,;!)}}]))"
        )
        places = (
            # The start of the reply, unless that is a numbered list.
            r"\A(?!\W*\d+\. )",
            rf"^(?={_MARK}*+(?:{word}){_MARK}*+[.!]?{_MARK}*+$)",
            rf"(?:^[-\d.]*|[.!{{,])[{re.escape(_MARKS)}]*+(?:(?:the|my|final|overall) ){{0,2}}"
            rf"(?:{key}){_MARK}*+(?:[:=\uff1a]| is\b:?|(?<= )is\b:?){_MARK}*+\n*",
            rf"<(?:{key})>\s*+",
            r"\[\[",
        )
        self._stated = re.compile(
            rf"(?:{'|'.join(places)}){_MARK}*+(?P<word>{word}){ended}", re.IGNORECASE | re.MULTILINE
        )
        # A verdict line that names no verdict, or a restated rubric, casts doubt on any other.
        self._doubt = re.compile(
            rf"^{_MARK}*+(?:final )?(?:result|verdict){_MARK}*+:{_MARK}*+(?!(?:{word})\b)\w+\W*$"
            rf"|\A{_MARK}*+(?:{word}){_MARK}*+:.*\n+{_MARK}*+(?:{word}){_MARK}*+:",
            re.IGNORECASE | re.MULTILINE,
        )

    def read(self, reply: str, shown: str = "") -> Reading:
        """`shown` is the trace as it was sent: a verdict copied from it is not the judge's."""
        prose, objects = own_parts(reply, shown)
        readings = [reading for value in objects for reading in self._from_object(value)]
        plain = undecorated(prose, self._any_word)
        stated = list(self._stated.finditer(plain))
        verdicts = {reading.verdict for reading in readings}
        verdicts |= {self._word(found["word"]) for found in stated}
        if len(verdicts) != 1 or (verdict := verdicts.pop()) is None or self._doubt.search(plain):
            critiques = map(_critique, objects)
            return Reading(critique=next(filter(None, critiques), None))
        if readings:
            return readings[-1]
        shown = undecorated(shown, self._any_word) if plain != prose else shown
        if all(is_quoted(found, shown) for found in stated):
            return Reading()
        sure = _CONFIDENCE.search(prose)
        return Reading(verdict, prose, _chance_of_fail(verdict, sure and sure[1]))

    def read_entry(self, reply: str, batch_id: str) -> tuple[Reading, str] | None:
        """One trace's part of a batch's reply, with its text. None unless it has exactly one."""
        entries = _entries(reply).get(batch_id, [])
        if len(entries) != 1:
            return None
        readings = list(self._from_object(entries[0]))
        agreed = len({reading.verdict for reading in readings}) == 1
        text = json.dumps(_plain(entries[0]), ensure_ascii=False)
        return readings[0] if agreed else Reading(critique=_critique(entries[0])), storable(text)

    def is_declared_word(self, reply: str) -> bool:
        return reply.strip().lower() in self._declared

    def _from_object(self, value: Pairs) -> Iterator[Reading]:
        stated = value.values_of(*_MAIN_KEYS)
        if not stated:
            # A user's own reply format has its own key, such as {"correct": true}.
            stated = [
                item
                for key, item in value
                if self._word(item)
                and key.lower() not in (*_CRITIQUE_KEYS, "id", "confidence")
                and (self._declared or key.lower() in _OTHER_KEYS)
            ]
        if len(value) == 1 and isinstance(value[0][1], Pairs):
            yield from self._from_object(value[0][1])
            return
        sure = next(iter(value.values_of("confidence")), None)
        for verdict in map(self._word, stated):
            yield Reading(verdict, _critique(value), _chance_of_fail(verdict, sure))

    def _word(self, value: object) -> PassFail | None:
        if not isinstance(value, str | int | float):
            return None
        return self.words.get(str(value).strip(_MARKS + ".!\n").lower())


def own_parts(reply: str, shown: str) -> tuple[str, list[Pairs]]:
    """A reply's prose and its JSON objects, without any object that it quotes from the trace."""
    scanned = scan(reply)
    prose, objects = _FENCE.sub("", scanned.prose).strip(), scanned.objects
    if prose or len(objects) > 1:
        trace = _squeezed(shown)
        objects = [(value, text) for value, text in objects if _squeezed(text) not in trace]
    return prose, [value for value, _ in objects]


def is_quoted(found: re.Match[str], shown: str) -> bool:
    """Whether the line that states a verdict may be the trace's own words."""
    before, _, start = found.string[: found.end()].rpartition("\n")
    rest, _, after = found.string[found.end() :].partition("\n")
    if not (before or after) or _squeezed(start + rest) not in _squeezed(shown):
        return False
    if not before:
        return _squeezed(after) in _squeezed(shown)
    lead_in = before.strip().rpartition("\n")[2]
    return bool(after) or lead_in.endswith(":") or _squeezed(lead_in) in _squeezed(shown)


def _squeezed(text: str) -> str:
    return "".join(visible(text).replace('\\"', '"').lower().split())


@lru_cache(maxsize=128)
def _entries(reply: str) -> dict[str, list[Pairs]]:
    entries: dict[str, list[Pairs]] = {}
    waiting: list[Any] = [value for value, _ in scan(reply).objects]
    while waiting:
        value = waiting.pop()
        if isinstance(value, Pairs) and (ids := value.values_of("id")):
            if len(ids) == 1:
                entries.setdefault(str(ids[0]).strip().lower(), []).append(value)
        elif isinstance(value, Pairs):
            waiting += [item for _, item in value]
        elif isinstance(value, list):
            waiting += value
    return entries


def _plain(entry: Pairs) -> dict[str, Any]:
    return {key: _plain(value) if isinstance(value, Pairs) else value for key, value in entry}


def _critique(value: Pairs) -> str | None:
    texts = (text for text in value.values_of(*_CRITIQUE_KEYS) if isinstance(text, str))
    return next(map(storable, texts), None)


def _chance_of_fail(verdict: PassFail | None, stated: object) -> float | None:
    try:
        sure = float(str(stated).removesuffix("%"))
    except ValueError:
        return None
    # A bare 2 to 10 could be a mark out of five or ten.
    if str(stated).endswith("%") or sure > 10:
        sure /= 100
    if verdict is None or not 0 <= sure <= 1:
        return None
    return sure if verdict is PassFail.FAIL else 1 - sure
