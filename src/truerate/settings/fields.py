"""The [fields] table: which fields of the user's files hold what."""

from enum import StrEnum

from truerate.values import Frozen


class DateOrder(StrEnum):
    """How to read a date such as 01/02/2026."""

    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


class FieldMapping(Frozen):
    """Each is a field's name, or `a.b.c` to reach inside one. Unset ones are recognised by name."""

    id: str | None = None
    input: str | None = None
    output: str | None = None
    context: str | None = None
    group: str | None = None
    time: str | None = None
    dates: DateOrder | None = None
    # Roles, parts and wrappers to keep as text, and `blank` or `no-answer`, however common.
    accept: tuple[str, ...] = ()
    # Fields that have held labels, reasons or reviewers. No later file keeps them in its traces.
    label_fields: tuple[str, ...] = ()
