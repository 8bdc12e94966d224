"""From a value that a field holds, or that a function returns, to a verdict."""

from collections.abc import Sequence
from typing import Any

from truerate.errors import BadInput
from truerate.traces import LabelWords, UnclearLabel, UnknownWord
from truerate.values import CutOff, PassFail, as_score

_HOW_TO_SAY = (
    "For a score, set fail_below or fail_above under the judge in truerate.toml. For words, true "
    "and false, or 0 and 1, set fail_words and pass_words there."
)


class ValueReader:
    """The same value always means the same, whatever other values come with it."""

    def __init__(
        self, cut_off: CutOff | None, fail_words: Sequence[str], pass_words: Sequence[str]
    ) -> None:
        self._cut_off = cut_off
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
            raise unknown_meaning(source, value) from None


def unknown_meaning(source: str, value: Any) -> BadInput:
    return BadInput(
        f"Nothing says which values of {source} are failures. {_HOW_TO_SAY}",
        excerpt=f"One value: {str(value)[:80]}",
    )
