"""A trace that a sample holds many times has one verdict, and that verdict may be wrong.

No allowance for chance covers it: the judge is seldom wrong on it, but then wrong on every copy.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace

from truerate import sql
from truerate.estimates.correction import Corrected, Flags
from truerate.judges import Run
from truerate.project_folder import ProjectFolder
from truerate.steps import advise, step
from truerate.values import PassFail
from truerate.watching import watcher
from truerate.wording import percent

WORTH_SAYING = 0.05


def flags_in_doubt(project: ProjectFolder, judge: str, run: Run) -> list[int]:
    """The flags gained if the most repeated pass is wrong, and lost if the most repeated flag is.

    The first copy counts like any other trace.
    """
    changes = []
    for verdict, trace_id, copies in project.store.tuples(
        sql.query("most_repeated"), run_id=run.run_id, mode=run.mode
    ):
        changes.append(copies - 1 if verdict == PassFail.PASS else 1 - copies)
        if copies - 1 >= WORTH_SAYING * run.traces:
            watcher().note(
                advise(
                    f"{percent(copies / run.traces)} of the sample is copies of the trace "
                    f"{trace_id}. No label bears out its verdict ({verdict}), so the range covers "
                    "it both ways.",
                    step("audit", judge=judge).to("narrow it"),
                )
            )
    return changes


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
