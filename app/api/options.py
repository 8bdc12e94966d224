"""Python's ways of giving what the command line gives as words."""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import TypeVar

from truerate.errors import BadInput
from truerate.traces import LabelOptions

# For an option that the command line repeats: one value, or several.
Values = str | float | Iterable[str | float] | None
# The same for every failure mode, or for each its own.
ByMode = Values | Mapping[str, Values]
# A table's column can be named by a number.
FieldName = str | int

Choice = TypeVar("Choice", bound=StrEnum)


def texts(given: Values) -> tuple[str, ...]:
    """
    >>> texts("no"), texts([0, "no"]), texts(None)
    (('no',), ('0', 'no'), ())
    """
    if given is None:
        return ()
    several = isinstance(given, Iterable) and not isinstance(given, str)
    return tuple(map(str, given if several else [given]))  # type: ignore[arg-type]


def field_names(**given: FieldName | None) -> dict[str, str]:
    return {part: str(name) for part, name in given.items() if name is not None}


def label_options(fails: Values, passes: Values, **fields: FieldName | None) -> LabelOptions:
    values = {"fail_values": texts(fails), "pass_values": texts(passes)}
    return LabelOptions.model_validate(values | field_names(**fields))


def chosen(option: str, kind: type[Choice], given: str) -> Choice:
    try:
        return kind(given)
    except ValueError:
        raise BadInput(f"--{option} is one of {', '.join(kind)}, not {given!r}.") from None
