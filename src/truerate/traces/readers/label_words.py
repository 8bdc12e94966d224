"""What a label's value means. Which of 0 and 1 is the failure is never guessed."""

import shlex
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from truerate.errors import BadInput
from truerate.traces.readers.field_names import id_text, plain_name
from truerate.traces.readers.options import LabelOptions
from truerate.values import PassFail, as_score

_FAILS = frozenset(("fail", "failed", "failure", "problem", "bad"))
_PASSES = frozenset(("pass", "passed", "good"))
_NOES = frozenset(("0", "false", "no", "n", "👎", "thumbsdown", "down"))
_YESES = frozenset(("1", "true", "yes", "y", "👍", "thumbsup", "up"))
_SKIN_TONES = dict.fromkeys((*range(0x1F3FB, 0x1F400), 0xFE0F))


class LabelWords:
    @classmethod
    def of(cls, options: LabelOptions) -> "LabelWords":
        if options.rating_fails_below is None and options.rating_fails_above is None:
            return cls(options.fail_values, options.pass_values)
        return _Ratings(options)

    def __init__(self, fail_values: Iterable[str] = (), pass_values: Iterable[str] = ()) -> None:
        written = {word_of(value): value for value in fail_values}
        fails, passes = set(written), set(map(word_of, pass_values))
        if both := fails & passes:
            raise BadInput(
                f"{written[min(both)]!r} is given as both --fail-value and --pass-value."
            )
        meanings = _pair(_FAILS, _PASSES)
        for one, other in ((_NOES, _YESES), (_YESES, _NOES), (_PASSES, _FAILS)):
            if fails & one or passes & other:
                meanings |= _pair(one, other)
        self._meanings = meanings | _pair(fails, passes)
        # With `--fail-value wrong` alone, the column's one other value is its pass. That is sound
        # only if `wrong` is really there: `check_complete` sees to it.
        self._open_fails = set() if passes else fails - _NOES - _YESES - _FAILS - _PASSES
        self._other_value: str | None = None
        self._other_as_written = ""
        self._saw_fail = False
        # Every word that was named as a label or read as one.
        self.in_use = fails | passes

    def read(self, value: Any) -> PassFail | None:
        """None for a blank, which is no label."""
        if isinstance(value, list) and len(value) <= 1:
            value = value[0] if value else None
        if isinstance(value, list | dict):
            raise UnknownWord("its label holds several values; name one of them, as in --label a.b")
        word = word_of(value)
        if not word:
            return None
        self.in_use.add(word)
        meaning = self._meanings.get(word)
        if self._open_fails and meaning is not PassFail.FAIL:
            if self._other_value is None:
                self._other_value, self._other_as_written = word, _as_written(value)
            if self._other_value == word:
                return PassFail.PASS
            if self._other_value not in self._meanings:
                meaning = None  # That other value was taken for the pass, and may not be.
        if meaning:
            self._saw_fail |= word in self._open_fails
            return meaning
        shown = _as_written(value)
        if self._open_fails:
            raise UnclearLabel(
                f"the label {shown!r}, after {self._other_as_written!r}, is a second one that was "
                "not named as a failure. Say which values mean fail with --fail-value, and which "
                "mean pass with --pass-value"
            )
        if not self._meanings.keys() & _NOES and word in _NOES | _YESES:
            raise UnclearLabel(
                f"the label {shown!r} could mean pass or fail. Say which value means fail, "
                f"as in --fail-value {shlex.quote(shown)}"
            )
        raise UnknownWord(
            f"the label {shown!r} is neither pass nor fail (say what it means with "
            "--fail-value or --pass-value)"
        )

    def check_complete(self, source: str) -> None:
        if self._other_value and not (self._saw_fail or self._other_value in self._meanings):
            raise BadInput(
                f"{source}: no label has the value given as --fail-value. Check its spelling, or "
                f"confirm the other value with --pass-value {shlex.quote(self._other_as_written)}."
            )


class _Ratings(LabelWords):
    """Numbers on either side of a cut-off. A named value, such as -1, keeps its meaning."""

    def __init__(self, options: LabelOptions) -> None:
        super().__init__(options.fail_values, options.pass_values)
        self._open_fails = set()
        self._named = set(map(word_of, (*options.fail_values, *options.pass_values)))
        self._below, self._above = options.rating_fails_below, options.rating_fails_above

    def read(self, value: Any) -> PassFail | None:
        if isinstance(value, list) and len(value) == 1:
            value = value[0]
        rating = number_in(value)
        if rating is None or word_of(value) in self._named:
            return super().read(value)
        self.in_use.add(word_of(value))
        too_low = self._below is not None and rating < self._below
        too_high = self._above is not None and rating > self._above
        return PassFail.FAIL if too_low or too_high else PassFail.PASS


def _as_written(value: Any) -> str:
    return str(value).strip()[:40]


def number_in(value: Any) -> float | None:
    return as_score(id_text(value))


class UnclearLabel(Exception):
    """Not a fault of one row, so --skip-bad does not pass over it."""


class UnknownWord(UnclearLabel):
    """A label such as `unsure` marks a hard case, and a test without those flatters the judge."""


def is_ticked(value: Any) -> bool:
    """For a box such as `close_call`, which people fill with x, yes, TRUE or a tick."""
    word = word_of(value)
    return bool(word) and word not in _NOES


def _pair(fails: Iterable[str], passes: Iterable[str]) -> dict[str, PassFail]:
    return dict.fromkeys(fails, PassFail.FAIL) | dict.fromkeys(passes, PassFail.PASS)


def word_of(value: Any) -> str:
    return _word_in(id_text(value) or "")


@lru_cache(maxsize=1024)
def _word_in(text: str) -> str:
    text = text.translate(_SKIN_TONES)
    try:
        return id_text(float(text)) or ""
    except ValueError:
        return plain_name(unicodedata.normalize("NFKC", text[:200])).removesuffix(".") or text
