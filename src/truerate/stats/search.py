"""Finding where a condition stops holding."""

from collections.abc import Callable


def last_true(holds: Callable[[float], bool], start: float, end: float, steps: int = 30) -> float:
    """Bisect from `start`, where the condition holds, towards `end`, which may be the smaller."""
    for _ in range(steps):
        middle = (start + end) / 2
        start, end = (middle, end) if holds(middle) else (start, middle)
    return start
