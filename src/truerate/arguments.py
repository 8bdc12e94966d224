"""Rules between a command's arguments, so that each one is used or refused.

A keyword is an option's name, as `max_cost` is `--max-cost`. None and False mean not given.
"""

import math
from typing import TypeVar

from truerate.errors import BadInput

Value = TypeVar("Value")


def only_with(needed: str, present: object, /, **options: object) -> None:
    if not _is_given(present):
        _refuse(options, f"without {needed}")


def not_with(other: str, present: object, /, **options: object) -> None:
    if _is_given(present):
        _refuse(options, f"with {other}")


def within(least: float, most: float = math.inf, /, **options: float | None) -> None:
    for name, value in options.items():
        if value is not None and not least <= value <= most:
            bounds = f"{least:g} or more" if most == math.inf else f"from {least:g} to {most:g}"
            raise BadInput(f"--{name.replace('_', '-')} must be {bounds}, not {value:g}.")


def named_once(what: str, first: Value | None, second: Value | None) -> Value | None:
    """For a thing that either of two arguments can name."""
    if first is not None and second is not None and first != second:
        raise BadInput(f"Both {first} and {second} are given as the {what}. Name one.")
    return second if first is None else first


def _refuse(options: dict[str, object], when: str) -> None:
    for name, value in options.items():
        if _is_given(value):
            raise BadInput(f"--{name.replace('_', '-')} has no effect {when}.")


def _is_given(value: object) -> bool:
    empty = isinstance(value, list | tuple) and not value
    return value is not None and value is not False and not empty
