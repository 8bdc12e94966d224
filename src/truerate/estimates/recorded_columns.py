"""What the values mean in a column of labels or of verdicts that another tool recorded."""

from collections import Counter
from functools import lru_cache
from typing import Any

from truerate.errors import BadInput
from truerate.traces import LabelOptions, LabelWords, Mendable, UnclearLabel, UnknownWord, word_of
from truerate.values import PassFail
from truerate.wording import counted

# What tools write when the judge gave no answer, spelled as `word_of` leaves it.
_NO_VERDICTS = frozenset(
    (
        *("notparsable", "notparseable", "unparsable", "unparseable", "parseerror", "invalid"),
        *("error", "timeout", "unknown", "noverdict", "none", "null", "n/a", "na", "#n/a"),
    )
)


class LabelColumn:
    flag = "label"

    def __init__(self, options: LabelOptions) -> None:
        self.name = options.field
        self.found = False
        self._words = LabelWords(options.fail_values, options.pass_values)
        self._read_text = lru_cache(maxsize=1024)(self._words.read)

    def read(self, value: Any) -> PassFail | None:
        try:
            return self._meaning(value)
        except UnknownWord as unknown:
            raise Mendable(str(unknown)) from None

    def check_complete(self, source: str) -> None:
        self._words.check_complete(source)

    def _meaning(self, value: Any) -> PassFail | None:
        self.found |= value is not None
        return self._read_text(value) if isinstance(value, str) else self._words.read(value)


class VerdictColumn(LabelColumn):
    """A value that cannot be read is a no verdict, unless the column's words are not known."""

    flag = "verdict"

    def __init__(self, options: LabelOptions) -> None:
        super().__init__(options)
        named = {word_of(value) for value in (*options.fail_values, *options.pass_values)}
        self._no_verdicts = _NO_VERDICTS - named
        self._read: Counter[PassFail | None] = Counter()
        self._unread: Counter[str] = Counter()
        self._unknown_words = 0
        self._first_unknown = ""

    def read_at(self, value: Any, where: str) -> PassFail | None:
        try:
            if word_of(value) not in self._no_verdicts:
                verdict = self._meaning(value)
                self._read[verdict] += 1
                return verdict
        except UnknownWord as unknown:
            self._unknown_words += 1
            self._first_unknown = self._first_unknown or f"{where}: {_of_verdicts(unknown)}."
        except UnclearLabel as unclear:
            raise UnclearLabel(_of_verdicts(unclear)) from None
        self.found = True
        self._unread[str(value).strip()[:40]] += 1
        return None

    def check_complete(self, source: str) -> None:
        fails, passes = self._read[PassFail.FAIL], self._read[PassFail.PASS]
        # The unknown word may be this judge's way to say the verdict that never shows.
        if self._unknown_words > (fails + passes if fails and passes else 0):
            raise BadInput(self._first_unknown)
        try:
            super().check_complete(source)
        except BadInput as fault:
            raise BadInput(source + _of_verdicts(str(fault).removeprefix(source))) from None

    def notes(self) -> list[str]:
        if not self._unread:
            return []
        shown = ", ".join(f"{word!r} ({count:,})" for word, count in self._unread.most_common(3))
        return [
            f"Read as no verdict in {counted(self._unread.total(), 'row')}: {shown}. If one is a "
            "verdict, name it with --verdict-fail-value or --verdict-pass-value."
        ]


def _of_verdicts(about_labels: object) -> str:
    message = str(about_labels)
    for old in ("--fail-value", "--pass-value"):
        message = message.replace(old, f"--verdict-{old[2:]}")
    return message.replace("label", "verdict")
