"""A trace that a sample holds many times has one verdict, and that verdict may be wrong.

No allowance for chance covers it: the judge is seldom wrong on it, but then wrong on every copy.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from truerate import sql
from truerate.estimates.correction import Corrected, Flags, with_sealed_part
from truerate.judges import Run
from truerate.project_folder import ProjectFolder
from truerate.samples import Sample
from truerate.stats import Stratum
from truerate.values import PassFail
from truerate.wording import percent

# A trace whose further copies are this share of a sample can move its rate by itself.
COMMON = 0.05


class Repeat(NamedTuple):
    verdict: PassFail
    trace_id: str
    copies: int
    label: PassFail | None

    def is_common(self, traces: float) -> bool:
        return self.copies - 1 >= COMMON * traces


def repeats_in(project: ProjectFolder, sample: Sample, run: Run) -> list[Repeat]:
    rows = project.store.tuples(
        sql.query("repeated_traces"),
        run_id=run.run_id,
        mode=run.mode,
        sample_id=sample.sample_id,
        system_is_judged=project.system_is_judged,
    )
    return list(map(Repeat._make, rows))


def notes_on(repeats: Iterable[Repeat], traces: float) -> list[str]:
    return [
        f"{percent(one.copies / traces)} of the sample is copies of the trace {one.trace_id}. No "
        f"label bears out its verdict ({one.verdict}), so the range covers it both ways."
        for one in repeats
        if one.label is None and one.is_common(traces)
    ]


def with_flags_changed(flags: Flags, change: float) -> Flags:
    return replace(flags, flagged=min(max(flags.flagged + change, 0), flags.sampled))


def corrected_with_repeats(
    correct: Callable[[Flags], Corrected], flags: Flags, repeats: Sequence[Repeat]
) -> Corrected:
    """A common trace that has a label counts by it.

    The range covers a wrong verdict on all the other common ones, or else on the most repeated.
    """
    known = [one for one in repeats if one.label and one.is_common(flags.sampled)]
    if (size := sum(one.copies for one in known)) == flags.sampled:
        known, size = [], 0
    flagged = sum(one.copies for one in known if one.verdict == PassFail.FAIL)
    rest = replace(flags, flagged=flags.flagged - flagged, sampled=flags.sampled - size)
    found = correct(rest)
    for verdict, sign in ((PassFail.PASS, 1), (PassFail.FAIL, -1)):
        doubted = [r for r in repeats if r.verdict == verdict != r.label and r not in known]
        # The first copy counts like any other trace.
        common = sum(one.copies - 1 for one in doubted if one.is_common(flags.sampled))
        if change := common or max((one.copies - 1 for one in doubted), default=0):
            other = correct(with_flags_changed(rest, sign * change))
            if sign > 0:
                found = replace(found, high=max(found.high, other.high))
            else:
                found = replace(found, low=min(found.low, other.low))
    failures = sum(one.copies for one in known if one.label == PassFail.FAIL)
    return with_sealed_part(found, int(rest.sampled), Stratum(size, size, failures))
