"""A trace that a sample holds many times has one verdict, and that verdict may be wrong.

No allowance for chance covers it: the judge is seldom wrong on it, but then wrong on every copy.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

from truerate import sql
from truerate.estimates.correction import Corrected, Flags
from truerate.judges import Run
from truerate.project_folder import ProjectFolder
from truerate.steps import advise, step
from truerate.values import PassFail
from truerate.watching import watcher
from truerate.wording import percent

WORTH_SAYING = 0.05


class Repeat(NamedTuple):
    """The most repeated trace with this verdict, of those that no label bears out."""

    verdict: PassFail
    trace_id: str
    copies: int

    @property
    def change(self) -> int:
        """The flags gained if its verdict is wrong. The first copy counts like any other trace."""
        return self.copies - 1 if self.verdict == PassFail.PASS else 1 - self.copies

    def note(self, traces: float) -> str | None:
        if self.copies - 1 < WORTH_SAYING * traces:
            return None
        return (
            f"{percent(self.copies / traces)} of the sample is copies of the trace "
            f"{self.trace_id}. No label bears out its verdict ({self.verdict}), so the range "
            "covers it both ways."
        )


def flags_in_doubt(project: ProjectFolder, judge: str, run: Run) -> list[int]:
    rows = project.store.tuples(sql.query("most_repeated"), run_id=run.run_id, mode=run.mode)
    repeats = list(map(Repeat._make, rows))
    for note in filter(None, (repeat.note(run.traces) for repeat in repeats)):
        watcher().note(advise(note, step("audit", judge=judge).to("narrow it")))
    return [repeat.change for repeat in repeats]


def with_flags_changed(flags: Flags, change: float) -> Flags:
    return replace(flags, flagged=min(max(flags.flagged + change, 0), flags.sampled))


def corrected_both_ways(
    correct: Callable[[Flags], Corrected], flags: Flags, changes: Iterable[float]
) -> Corrected:
    found = correct(flags)
    for change in changes:
        other = correct(with_flags_changed(flags, change))
        if change > 0:
            found = replace(found, high=max(found.high, other.high))
        else:
            found = replace(found, low=min(found.low, other.low))
    return found
