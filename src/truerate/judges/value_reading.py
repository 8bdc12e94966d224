"""From a value that a field holds, or that a function returns, to a verdict."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from truerate.errors import BadInput
from truerate.traces import NO_VERDICT_WORDS, LabelWords, UnclearLabel, UnknownWord, word_of
from truerate.values import CutOff, PassFail, as_score

_HOW_TO_SAY = (
    "For a score, set fail_below or fail_above under the judge in truerate.toml. For words, true "
    "and false, or 0 and 1, set fail_words there."
)


class ValueReader:
    """The same value always means the same, whatever other values come with it."""

    def __init__(
        self, cut_off: CutOff | None, fail_words: Sequence[str], pass_words: Sequence[str]
    ) -> None:
        self._cut_off, self._named = cut_off, {*map(word_of, (*fail_words, *pass_words))}
        # With no pass word, `LabelWords` would take the first other word that it met for one.
        self._words = LabelWords(fail_words, pass_words or ("\0",))

    def read(self, value: Any, source: str) -> tuple[PassFail | None, float | None]:
        """The verdict and the score. It refuses a value whose meaning would be a guess."""
        if self._cut_off:
            score = as_score(value)
            return None if score is None else self._cut_off.verdict(score), score
        try:
            return self._words.read(value), None
        except UnclearLabel as unclear:
            if isinstance(unclear, UnknownWord) and as_score(value) is None:
                return None, None
            raise self.unknown_meaning(source, value) from None

    def one_other_word(self, values: Iterable[str]) -> str | None:
        """As in `check`: where the named words do occur, the only other one is their opposite."""
        written = {word_of(value): value.strip() for value in sorted(values)}
        others = written.keys() - self._named - NO_VERDICT_WORDS - {""}
        if len(others) != 1 or not self._named & written.keys():
            return None
        other = written[others.pop()]
        with suppress(UnclearLabel):
            if self._words.read(other):
                return None
        return other

    def unknown_meaning(self, source: str, value: Any) -> BadInput:
        message = f"Nothing says which values of {source} are failures. {_HOW_TO_SAY}"
        if self._named:
            message = (
                f"Some values of {source} are in neither fail_words nor pass_words. Add each to "
                "one of the two, under the judge in truerate.toml."
            )
        return BadInput(message, excerpt=f"One value: {str(value)[:80]}")
