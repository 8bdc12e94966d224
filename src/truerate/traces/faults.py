"""What can be wrong with one row, and the limits on a trace."""

from typing import Any

import orjson

from truerate.errors import BadInput
from truerate.wording import counted

MEGABYTE = 1_000_000
MAX_TRACE_BYTES = 10 * MEGABYTE
# Larger than a trace: a row may hold images that are left out, or a batch of spans.
MAX_ROW_BYTES = 200 * MEGABYTE
MAX_NESTING = 100
# Bad rows as a share of the labelled ones. Past it, those that were read do not describe the file.
MOST_SKIPPED = 0.1

TOO_DEEP = f"it is nested more than {MAX_NESTING} levels deep, which is the limit"
ROW_TOO_LARGE = f"it is larger than {MAX_ROW_BYTES // MEGABYTE} MB, the limit for one row"


class BadRow(Exception):
    """Why one row cannot be read. Whoever knows the file and the line adds them."""

    def __init__(
        self, cause: str, *, excerpt: str | None = None, line: int | None = None, rows: int = 1
    ) -> None:
        super().__init__(cause)
        # A quote that is left open takes the rows after it along.
        self.rows = rows
        self.excerpt = excerpt
        # Within the text that was parsed, for a document of many lines.
        self.line = line


class Mendable(BadRow):
    """Its cause names the remedy. Such rows come in numbers, so skipping them is never advised."""


class CutOff(BadRow):
    """The rest of a file is lost, and nobody knows how many rows it held."""


class Faults:
    """Stops at the first bad row, or counts them all."""

    def __init__(self, *, skip_bad: bool = False, live: bool = False) -> None:
        self._skip_bad = skip_bad
        # A log that is still being written may end in the middle of a line.
        self.live = live
        # Keyed by place, because sampling passes over a file more than once.
        self._skipped: dict[str, tuple[str, int]] = {}
        self.cut_off = False
        self._unfinished: dict[str, None] = {}

    @property
    def skipped(self) -> int:
        return sum(rows for _, rows in self._skipped.values())

    def skipped_places(self) -> dict[str, int]:
        return {where: rows for where, (_, rows) in self._skipped.items()}

    @property
    def first_skipped(self) -> str:
        where, (cause, _) = next(iter(self._skipped.items()))
        return f"{where}: {cause}"

    def bad(self, where: str, fault: BadRow) -> None:
        if not self._skip_bad:
            raise BadInput(
                f"{where}: {fault}.{self._remedy(fault)}", excerpt=fault.excerpt
            ) from None
        self._skipped.setdefault(where, (str(fault), fault.rows))
        self.cut_off |= isinstance(fault, CutOff)

    def _remedy(self, fault: BadRow) -> str:
        if isinstance(fault, CutOff):
            return " Export it again."
        if self.live:
            return " Mend it: broken rows may be the failures, so no rate leaves them out."
        if isinstance(fault, Mendable):
            return ""
        if fault.rows > 1:
            return " Mend it."
        return " Mend it or, if such rows are few, pass over them with --skip-bad."

    def cut_short(self, where: str, fault: BadRow) -> None:
        if self.live:
            self._unfinished[where] = None
        else:
            self.bad(where, fault)

    def notes(self) -> list[str]:
        notes = [f"Passed over a half-written last line: {where}." for where in self._unfinished]
        if self._skipped:
            rows = counted(self.skipped, "bad row")
            what = f"Could not read {rows}, which ranges cover" if self.live else f"Skipped {rows}"
            notes.append(f"{what}. The first: {self.first_skipped}.")
        return notes


def json_text(value: Any) -> str:
    try:
        text = orjson.dumps(value, default=_as_text).decode()
    except orjson.JSONEncodeError:
        text = None
    # Counting brackets is far quicker than walking, and clears nearly every value.
    if text is not None and text.count("{") + text.count("[") <= MAX_NESTING:
        return text
    if _nests_too_deep(value):
        raise BadRow(TOO_DEEP)
    return text or orjson.dumps(_with_plain_numbers(value), default=_as_text).decode()


def _as_text(value: object) -> str:
    return "[binary data left out]" if isinstance(value, bytes) else str(value)


def _nests_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_NESTING + 1):
        nests = [item for item in level if isinstance(item, dict | list)]
        if not nests:
            return False
        level = [x for nest in nests for x in (nest.values() if isinstance(nest, dict) else nest)]
    return True


def _with_plain_numbers(value: Any) -> Any:
    """Whole numbers past 64 bits, and keys that are not text, become text."""
    if isinstance(value, dict):
        return {str(key): _with_plain_numbers(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_plain_numbers(item) for item in value]
    return str(value) if isinstance(value, int) and not -(2**63) <= value < 2**64 else value
