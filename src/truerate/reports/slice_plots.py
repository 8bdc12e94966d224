"""A table of slices as a plot: one line a slice, largest at the top."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from truerate.estimates import Slice, short_name
from truerate.reports.canvas import BLUE, INK, RED, as_html, canvas

# What fits beside the plot on a phone.
LETTERS_A_LINE = 18


class _Row(NamedTuple):
    name: str
    flagged: float | None
    # The rate and its limits.
    ranged: tuple[float, ...]
    is_worse: bool


def rate_by_slice(slices: Sequence[Slice]) -> str:
    """Each slice's true rate and range, if it has one, beside its flagged share."""
    rows = (
        _Row(
            short_name(one),
            one.flagged / one.sampled if one.sampled else None,
            tuple(end for end in (one.rate, one.low, one.high) if end is not None),
            one.differs == "higher",
        )
        for one in slices
    )
    return _drawn(tuple(rows))


@lru_cache(maxsize=32)
def _drawn(rows: tuple[_Row, ...]) -> str:
    names = [_in_two_lines(row.name) for row in rows]
    pitch = 0.38 if any("\n" in name for name in names) else 0.28
    with canvas(height=1.0 + pitch * max(len(rows), 2), rates_on="x") as axes:
        for is_worse, colour, label in (
            (False, BLUE, "True failure rate, 95% range"),
            (True, RED, "Higher beyond chance"),
        ):
            own = [
                (at, *r.ranged) for at, r in enumerate(rows) if r.ranged and r.is_worse == is_worse
            ]
            if own:
                places, rates, lows, highs = zip(*own, strict=True)
                axes.hlines(places, lows, highs, color=colour, lw=1.6)
                axes.plot(rates, places, "o", color=colour, label=label, zorder=4, clip_on=False)
        flagged = [float("nan") if row.flagged is None else row.flagged for row in rows]
        axes.plot(
            flagged, range(len(rows)), "x", color=INK, label="Flagged by the judge", clip_on=False
        )
        axes.set_yticks(range(len(rows)), names)
        axes.set_ylim(len(rows) - 0.5, -0.5)
        axes.set_xlim(0, min(1.0, max(axes.get_xlim()[1], 0.05)))
        return as_html(axes, "The true failure rate of each slice, with its 95% range")


def _in_two_lines(name: str) -> str:
    name = "".join(letter if letter.isprintable() else " " for letter in name)
    if len(name) <= LETTERS_A_LINE:
        return name
    cut = name.rfind(" ", 1, LETTERS_A_LINE + 1) + 1 or LETTERS_A_LINE
    rest = name[cut:]
    if len(rest) > LETTERS_A_LINE:
        rest = f"…{rest[1 - LETTERS_A_LINE :]}"
    return f"{name[:cut].rstrip()}\n{rest}"
