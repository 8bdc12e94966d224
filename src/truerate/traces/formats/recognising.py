"""Telling one tool's export from another's."""

from collections.abc import Sequence

from truerate.traces.formats.base import PLAIN_ROWS, Format
from truerate.traces.names import Record

FORMATS: tuple[Format, ...] = ()


def format_of(rows: Sequence[Record]) -> Format:
    return next((one for row in rows for one in FORMATS if one.recognises(row)), PLAIN_ROWS)
