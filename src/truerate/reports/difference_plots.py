"""The plot of a comparison: each side's true failure rate, with its range."""

from textwrap import wrap

from truerate.estimates import RateDifference, difference_headline
from truerate.reports.canvas import BLUE, INK, as_html, canvas

# As much of a name as fits beside the plot on a phone.
_LETTERS, _LINES = 18, 3


def difference_plot(found: RateDifference) -> str:
    """A side with no rate shows only its flagged share."""
    sides = {1: found.before, 0: found.after}
    rated = {at: side for at, side in sides.items() if side.rate is not None}
    flagged = {at: side.raw_rate for at, side in sides.items() if side.raw_rate is not None}
    with canvas(height=2.2, rates_on="x") as axes:
        if rated:
            lows, highs = zip(*((side.low, side.high) for side in rated.values()), strict=True)
            axes.hlines(list(rated), lows, highs, color=BLUE, linewidth=2, label="95% range")
            rates = [side.rate or 0 for side in rated.values()]
            axes.plot(rates, list(rated), "o", color=BLUE, label="True failure rate", clip_on=False)
        if flagged:
            axes.plot(
                list(flagged.values()), [at - 0.2 for at in flagged], "x", color=INK,
                label="Flagged by the judge", clip_on=False,
            )  # fmt: skip
        axes.set_yticks(list(sides), [_fitted(side.name) for side in sides.values()])
        axes.set_ylim(-0.6, 1.6)
        furthest = max([0.02, *flagged.values(), *(side.high for side in rated.values())])
        axes.set_xlim(0, min(1.0, furthest * 1.1))
        return as_html(axes, difference_headline(found))


def _fitted(name: str) -> str:
    shown = "".join(letter if letter.isprintable() else " " for letter in name)
    lines = wrap(shown, _LETTERS, break_on_hyphens=False)
    return "\n".join(lines[:_LINES]) + "…" * (len(lines) > _LINES)
