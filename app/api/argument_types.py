"""Reading a Python caller's arguments as the types that a method declares."""

from collections.abc import Callable
from functools import wraps
from inspect import signature
from math import isnan
from typing import Any, ParamSpec, TypeVar

from pydantic import TypeAdapter, ValidationError

from truerate.errors import BadInput

P = ParamSpec("P")
R = TypeVar("R")

_IN_WORDS = {bool: "True or False", int: "a whole number", float: "a number", str: "text"}


def with_typed_arguments(function: Callable[P, R]) -> Callable[P, R]:
    """So that `yes="no"` is no consent, and a value taken from a data frame is an ordinary one."""

    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        bound = signature(function).bind(*args, **kwargs)
        for name, value in bound.arguments.items():
            declared = function.__annotations__.get(name)
            for kind in _IN_WORDS:
                if declared in (kind, kind | None):
                    optional = declared is not kind
                    bound.arguments[name] = as_type(kind, name, value, optional=optional)
        return function(*bound.args, **bound.kwargs)

    return call


def as_type(kind: type, name: str, value: Any, *, optional: bool = False) -> Any:
    if isinstance(value, kind):
        return value
    # NumPy's scalars, and the NaN that stands for an empty cell.
    value = value.item() if getattr(value, "ndim", None) == 0 else value
    if optional and (value is None or (kind is str and isinstance(value, float) and isnan(value))):
        return None
    try:
        return TypeAdapter(kind, config={"coerce_numbers_to_str": True}).validate_python(value)
    except ValidationError:
        raise BadInput(
            f"{name} takes {_IN_WORDS[kind]}, not this {type(value).__name__}."
        ) from None
