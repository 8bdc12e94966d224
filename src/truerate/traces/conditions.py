"""Conditions on a row's fields, as `--where` takes them. They are compared, never run as code."""

import operator
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, NoReturn, Self

from truerate.errors import BadInput
from truerate.settings import DateOrder
from truerate.traces.field_values import items_of, value_text
from truerate.traces.readers.field_names import plain_name
from truerate.traces.readers.times import AmbiguousDate, read_time
from truerate.values import as_score

LONGEST_CONDITION = 20_000
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_QUOTED = r"""'(?:[^']|'')*+'|"(?:[^"]|"")*+\""""
_START = re.compile(
    rf"""\s*+(?P<field>{_QUOTED}|[^=!<>'"(),]+?)
    (?:\s*+(?P<sign>==?|!=|<>|<=?|>=?)|\s++(?P<word>(?:not\s+)?(?:in(?=\s*[(\[])|contains\b)))""",
    re.IGNORECASE | re.VERBOSE,
)
_VALUE = re.compile(
    rf"\s*+({_QUOTED}|[^=<>'\"(\s][^=<>]*?)(?=\s+(?:and|or)(?!\S)|\s*\Z)", re.IGNORECASE
)
_ITEM = re.compile(rf"\s*+({_QUOTED}|[^,)\]'\"]++)\s*+([,)\]])")
_JOINT = re.compile(r"\s+(and|or)(?!\S)|\s*\Z", re.IGNORECASE)
_NEEDS_NO_QUOTES = re.compile(r"(?!(?:and|or|null)\Z)[\w.:+/@-]+", re.IGNORECASE)
_EXAMPLE = "Write it like: system = B and lang in (en, de) and turns >= 3"


class NotComparable(Exception):
    """A value that is neither in nor out. Leaving its row out could leave out the failures."""


@dataclass(frozen=True)
class _Test:
    field: str
    # `in`, `contains`, or one of _ORDERS.
    sign: str
    values: tuple[str, ...]
    negated: bool = False

    def __str__(self) -> str:
        field, values = quoted(self.field), ", ".join(map(quoted, self.values))
        word = f"not {self.sign}" if self.negated else self.sign
        if self.sign != "in":
            return f"{field} {word} {values}"
        if self.values[1:]:
            return f"{field} {word} ({values})"
        return f"{field} {'!=' if self.negated else '='} {values}"

    def holds(self, held: Any, dates: DateOrder | None) -> bool:
        """A list, such as one of tags, passes if any of its items does."""
        items = items_of(held) or [None]
        return any(self._holds(item, dates) for item in items) != self.negated

    def _holds(self, item: Any, dates: DateOrder | None) -> bool:
        text = value_text(item)
        if self.sign == "in":
            return text in self._texts or (type(item) is float and item in self._numbers)
        if text is None:
            return False
        if self.sign == "contains":
            return self.values[0].casefold() in text.casefold()
        is_time = isinstance(self.bound, datetime)
        try:
            value = read_time(item, dates) if is_time else as_score(item)
        except AmbiguousDate:
            raise NotComparable(
                f"its {self.field!r} could be day first or month first; say which with `dates` "
                "under [fields] in truerate.toml"
            ) from None
        if value is None:
            kind = "date" if is_time else "number"
            raise NotComparable(f"its {self.field!r} is no {kind}, so --where cannot compare it")
        return bool(_ORDERS[self.sign](value, self.bound))

    @cached_property
    def bound(self) -> Any:
        (text,) = self.values
        return read_time(text) if re.match(r"\d{4}-\d\d-\d\d", text) else as_score(text)

    @cached_property
    def _texts(self) -> set[str | None]:
        return set(map(value_text, self.values))

    @cached_property
    def _numbers(self) -> set[float | None]:
        return set(map(as_score, self.values))


@dataclass(frozen=True)
class Condition:
    """
    >>> where = Condition.parse("system = gpt-4 and turns >= 3 or lang in (de, 'en, US')")
    >>> where.fields
    ('system', 'turns', 'lang')
    >>> where.holds_for({"system": "gpt-4", "turns": "2", "lang": "de"}.get)
    True
    """

    # It holds when every test of any one of these does.
    ways: tuple[tuple[_Test, ...], ...]
    dates: DateOrder | None = None

    @classmethod
    def parse(cls, text: str, dates: DateOrder | None = None) -> Self:
        _check_length(text)
        ways: list[list[_Test]] = [[]]
        at = 0
        while True:
            test, at = _read_test(text, at)
            ways[-1].append(test)
            joint = _JOINT.match(text, at) or _unreadable(text, at, "the word `and` or `or`")
            if not joint[1]:
                condition = cls(tuple(map(tuple, ways)), dates)
                # This is the text that is stored, and read again.
                _check_length(condition.text)
                return condition
            if joint[1].lower() == "or":
                ways.append([])
            at = joint.end()

    @cached_property
    def text(self) -> str:
        """In one spelling, so that a condition finds its samples and audits however it is typed.

        >>> Condition.parse('''lang=='de' OR tier NOT IN [1,"a b"]''').text
        "lang = de or tier not in (1, 'a b')"
        """
        return " or ".join(map(_all_of, self.ways))

    @cached_property
    def fields(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(test.field for way in self.ways for test in way))

    def text_with(self, test: str) -> str:
        """
        >>> Condition.parse("lang = de or turns > 3").text_with("system = B")
        'system = B and lang = de or system = B and turns > 3'
        """
        return " or ".join(f"{test} and {_all_of(way)}" for way in self.ways)

    def holds_for(self, value_of: Callable[[str], Any]) -> bool:
        return any(
            all(test.holds(value_of(test.field), self.dates) for test in way) for way in self.ways
        )

    def holds_in(self, values: Sequence[Any]) -> bool:
        """`values` has one for each of `fields`."""
        return self.holds_for(dict(zip(self.fields, values, strict=True)).get)

    def refuse_verdicts(self, verdicts: Collection[str]) -> None:
        for name in self.fields:
            if plain_name(name) in map(plain_name, verdicts):
                raise BadInput(
                    f"--where cannot choose rows by {name!r}, which holds a judge's verdicts: the "
                    "judge's errors on the chosen rows would say nothing of its real ones."
                )


def quoted(text: str) -> str:
    """A field or value as a condition takes it."""
    return text if _NEEDS_NO_QUOTES.fullmatch(text) else "'" + text.replace("'", "''") + "'"


def _all_of(tests: Sequence[_Test]) -> str:
    return " and ".join(map(str, tests))


def _check_length(text: str) -> None:
    if len(text) > LONGEST_CONDITION:
        raise BadInput(f"--where takes at most {LONGEST_CONDITION:,} characters.")


def _read_test(text: str, at: int) -> tuple[_Test, int]:
    start = _START.match(text, at) or _unreadable(text, at, "a field, and a sign such as = or <")
    name, words = _unquoted(start["field"]), (start["word"] or "").lower().split()
    if words[-1:] == ["in"]:
        values, at = _read_list(text, re.compile(r"\s*.").match(text, start.end()).end())  # type: ignore[union-attr]
        return _Test(name, "in", values, "not" in words), at
    value = _VALUE.match(text, start.end()) or _unreadable(text, start.end(), "one value")
    if value[1].lower() == "null":
        raise BadInput(f"For a missing or blank value, write {name} = '' or {name} != ''.")
    sign, values = start["sign"], (_unquoted(value[1]),)
    if words:
        return _Test(name, "contains", values, "not" in words), value.end()
    if sign not in _ORDERS:
        return _Test(name, "in", values, sign in ("!=", "<>")), value.end()
    if (test := _Test(name, sign, values)).bound is None:
        raise BadInput(
            f"In --where, {sign} takes a number or a date such as 2026-03-01, not {values[0]!r}."
        )
    return test, value.end()


def _read_list(text: str, at: int) -> tuple[tuple[str, ...], int]:
    values = []
    while True:
        item = _ITEM.match(text, at) or _unreadable(text, at, "a list such as (en, de)")
        values.append(_unquoted(item[1]))
        at = item.end()
        if item[2] != ",":
            return tuple(values), at


def _unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1].replace(text[0] * 2, text[0]) if text[:1] in ("'", '"') else text


def _unreadable(text: str, at: int, wanted: str) -> NoReturn:
    place = f"at {rest[:40]!r}" if (rest := text[at:].strip()) else "at its end"
    raise BadInput(f"--where needs {wanted} {place}. {_EXAMPLE}")
