"""What every plot is drawn on, and how it becomes HTML that reads well on any screen.

The background is transparent. Inline in a page, the text takes the CSS variable `--plot-ink`.
"""

import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from matplotlib.axes import Axes

INK, BLUE, GREEN, AMBER, RED = "#747c89", "#3b82f6", "#0d9f7e", "#c77c0e", "#e5484d"
# In inches. Text scales with a drawing, so a phone needs one of its own.
WIDE, NARROW = 9, 3.6
_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "truerate",
    "font.size": 10,
    "text.color": INK,
    "text.parse_math": False,
    "axes.edgecolor": INK,
    "axes.labelcolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "xtick.color": INK,
    "ytick.color": INK,
    "ytick.left": False,
}
# Matplotlib's settings are global, and the studio draws from several threads.
_drawing = threading.Lock()


@contextmanager
def canvas(height: float = 3.4, rates_on: Literal["x", "y"] = "y") -> Iterator["Axes"]:
    from matplotlib import rc_context
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    with _drawing, rc_context(_STYLE):
        axes = Figure(figsize=(WIDE, height)).add_axes((0, 0, 1, 1))
        rates = axes.yaxis if rates_on == "y" else axes.xaxis
        rates.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        rates.set_major_formatter(lambda share, _: f"{share * 100:.3g}%")
        axes.grid(axis=rates_on, color=INK, alpha=0.2)
        yield axes


def as_html(axes: "Axes", description: str) -> str:
    """Two drawings, of which a page's styles show the one that fits. Call it inside `canvas`."""
    wide = _svg(axes, WIDE, "plot", description)
    return f'<div class="plots">{wide}{_svg(axes, NARROW, "plot narrow", description)}</div>'


def _svg(axes: "Axes", width: float, kind: str, description: str) -> str:
    figure = axes.get_figure(root=True)
    assert figure is not None
    _lay_out(axes, width)
    buffer = io.StringIO()
    unsigned = dict.fromkeys(("Date", "Creator", "Format", "Type"))
    figure.savefig(buffer, format="svg", transparent=True, metadata=unsigned)
    drawing = buffer.getvalue().partition("<svg ")[2]
    # Matplotlib's own style sheet selects `*`, which inline would reach the whole page.
    drawing = drawing.replace(">*{", ">svg.plot *{").replace(INK, f"var(--plot-ink, {INK})")
    return f'<svg class="{kind}" role="img" aria-label="{escape(description)}" {drawing}'


def _lay_out(axes: "Axes", width: float) -> None:
    """Margins come from counts of letters, since a layout engine would draw the figure twice."""
    figure, letter, line = axes.get_figure(root=True), 0.085, 0.23
    assert figure is not None
    height = figure.get_figheight()
    figure.set_figwidth(width)
    names = axes.get_legend_handles_labels()[1]
    columns = 6 if width == WIDE else 2 if max(map(len, names), default=0) <= 20 else 1
    top = 0.15 + line * -(-len(names) // columns)
    left = 0.15 + letter * _longest(axes.get_yticklabels())
    bottom = 0.4 + line * bool(axes.get_xlabel())
    if width == NARROW:
        height += top - 0.4 - 0.6 * (height == 3.4)
        figure.set_figheight(height)
        left = min(left, width / 2)
    inner = width - left - 0.25
    axes.set_position((left / width, bottom / height, inner / width, 1 - (top + bottom) / height))
    labels = axes.get_xticklabels()
    every = int(len(labels) * letter * (_longest(labels) + 1) / inner) + 1
    if every > 1:
        # Counting from the end always names the newest.
        low, high = sorted(axes.get_xlim())
        kept = [one for one in labels if low <= one.get_position()[0] <= high][::-1][::every]
        axes.set_xticks([one.get_position()[0] for one in kept], [one.get_text() for one in kept])
    if names:
        corner = (0, 1 - top / height)
        axes.legend(
            loc="lower left", bbox_to_anchor=corner, bbox_transform=figure.transFigure,
            ncols=columns, frameon=False, borderaxespad=0.1, columnspacing=1, handlelength=1.4,
        )  # fmt: skip


def _longest(labels: list[Any]) -> int:
    return max((len(row) for one in labels for row in one.get_text().splitlines()), default=0)
