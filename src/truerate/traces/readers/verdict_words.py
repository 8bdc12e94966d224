"""What the values mean in a column of verdicts that another tool recorded."""

from collections import Counter
from typing import Any

from truerate.errors import BadInput
from truerate.traces.readers.chat_shapes import as_text
from truerate.traces.readers.files.base import RowFile
from truerate.traces.readers.label_words import LabelWords, UnclearLabel, UnknownWord, word_of
from truerate.traces.readers.options import LabelOptions
from truerate.values import PassFail, as_score
from truerate.verdict_pattern import stated_in
from truerate.wording import counted

# What tools write when the judge gave no answer, spelled as `word_of` leaves it.
NO_VERDICT_WORDS = frozenset(
    (
        *("notparsable", "notparseable", "unparsable", "unparseable", "parseerror", "invalid"),
        *("error", "timeout", "unknown", "noverdict", "none", "null", "n/a", "na", "#n/a"),
    )
)


class VerdictWords:
    """A value that cannot be read is a no verdict, unless the column's words are not known."""

    def __init__(self, options: LabelOptions) -> None:
        self._words = LabelWords.of(options)
        named = {word_of(value) for value in (*options.fail_values, *options.pass_values)}
        self._no_verdicts = NO_VERDICT_WORDS - named
        self._read: Counter[PassFail | None] = Counter()
        self._unread: Counter[str] = Counter()
        self._unknown_words = 0
        self._first_unknown = ""
        self._pattern, self._unmatched = options.pattern, 0
        self._known: dict[str, PassFail] = {}

    def read(self, value: Any, file: RowFile, place: int) -> PassFail | None:
        if type(value) is str and (known := self._known.get(value)):
            self._read[known] += 1
            return known
        if self._pattern and (reply := as_text(value).strip()):
            value = stated_in(self._pattern, reply)
            self._unmatched += value is None
        try:
            if word_of(value) not in self._no_verdicts:
                verdict = self._words.read(value)
                self._read[verdict] += 1
                if verdict and type(value) is str and not self._pattern and len(self._known) < 100:
                    self._known[value] = verdict
                return verdict
        except UnknownWord as unknown:
            self._unknown_words += 1
            self._first_unknown = (
                self._first_unknown or f"{file.where(place)}: {_of_verdicts(unknown)}."
            )
        except UnclearLabel as unclear:
            is_number = as_score(value) is not None
            scores = ". For scores, give --fail-below or --fail-above" if is_number else ""
            raise UnclearLabel(_of_verdicts(unclear) + scores) from None
        self._unread[str(value).strip()[:40]] += 1
        return None

    def check_complete(self, source: str) -> None:
        fails, passes = self._read[PassFail.FAIL], self._read[PassFail.PASS]
        if self._unmatched > fails + passes + self._unread.total():
            raise BadInput(
                f"{source}: --verdict-pattern finds no one verdict in most replies "
                f"({self._unmatched:,}). Check the pattern against a few of them."
            )
        # The unknown word may be this judge's way to say the verdict that never shows.
        if self._unknown_words > (fails + passes if fails and passes else 0):
            raise BadInput(self._first_unknown)
        try:
            self._words.check_complete(source)
        except BadInput as fault:
            raise BadInput(source + _of_verdicts(str(fault).removeprefix(source))) from None

    def notes(self) -> list[str]:
        notes = []
        if self._unmatched:
            rows = counted(self._unmatched, "row")
            notes.append(f"The pattern finds no verdict, or two that differ, in {rows}.")
        if not self._unread:
            return notes
        shown = ", ".join(f"{word!r} ({count:,})" for word, count in self._unread.most_common(3))
        return [
            *notes,
            f"Read as no verdict in {counted(self._unread.total(), 'row')}: {shown}. If one is a "
            "verdict, name it with --verdict-fail-value or --verdict-pass-value.",
        ]


def _of_verdicts(about_labels: object) -> str:
    message = str(about_labels)
    for old in ("--fail-value", "--pass-value"):
        message = message.replace(old, f"--verdict-{old[2:]}")
    return message.replace("--label-fail", "--fail").replace("label", "verdict")
