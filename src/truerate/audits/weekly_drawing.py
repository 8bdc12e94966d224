"""Drawing a monitor's weekly labels, a few from each of its windows."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np

from truerate import sql
from truerate.audits.drawing import SIDES, new_audit, store_audit
from truerate.audits.tables import WEEKLY_PARTS, Said, WeeklyPart
from truerate.judges import Run
from truerate.project_folder import ProjectFolder
from truerate.samples import Sample, sealed_part
from truerate.stats import (
    FOUR_WEEKS,
    Demand,
    Tier,
    VerdictClass,
    appeal_of,
    draw_window,
    labels_due,
    tiers_of,
)
from truerate.values import digest


@dataclass(frozen=True)
class JudgedWindow:
    """A window's sample, and each judge's run on it."""

    sample: Sample
    runs: dict[str, Run]
    start: datetime
    end: datetime


@dataclass(frozen=True)
class _Frame:
    """The traces of a window that no earlier draw stood for."""

    window: JudgedWindow
    since: datetime
    until: datetime
    weight: float
    trace_ids: list[str]
    # A row for each judge.
    tiers: Any
    # The share of the whole sample that these traces are.
    share: float

    @property
    def demand(self) -> Demand:
        return Demand(self.since, self.until, self.weight * float(appeal_of(self.tiers).sum()))


def weekly_parts(project: ProjectFolder, monitor: str, after: datetime) -> list[WeeklyPart]:
    """In order of time. A part counts once its audit's row, which is written last, is there."""
    query = """SELECT * FROM {stored.weekly_parts} WHERE monitor = $monitor AND until > $after
               AND audit_id IN (SELECT audit_id FROM {stored.audits}) ORDER BY until, drawn_at"""
    return project.store.rows(WeeklyPart, query, monitor=monitor, after=after)


def draw_weekly(
    project: ProjectFolder, monitor: str, windows: Sequence[JudgedWindow], labels_a_week: int
) -> int:
    """Draws from whatever traffic of these windows no draw stands for yet. Gives how many.

    Earlier draws are never replaced: traces that reached a window late get a draw of their own.
    """
    if not windows:
        return 0
    with project.store.lock():
        parts = weekly_parts(project, monitor, min(one.start for one in windows) - FOUR_WEEKS)
        frames: list[_Frame] = []
        for window in sorted(windows, key=lambda one: one.end):
            frames += _frames(project, window, parts, frames)
        demands = _demands(parts, frames)
        start = tuple(int(digest(project.seed, monitor, n)[:8], 16) / 16**8 for n in (0, 1))
        carried = max(parts, key=lambda one: one.drawn_at).carried if parts else start
        count = 0
        for frame in frames:
            due = labels_due(labels_a_week, frame.demand, demands)
            drawn, chances, carried = draw_window(frame.tiers, due, (carried[0], carried[1]))
            for row, judge in enumerate(frame.window.runs):
                chosen = {frame.trace_ids[at]: at for at in np.flatnonzero(drawn)}
                _store(project, monitor, frame, judge, frame.tiers[row], chosen, chances, carried)
            count += int(drawn.sum())
    return count


def _frames(
    project: ProjectFolder,
    window: JudgedWindow,
    parts: Sequence[WeeklyPart],
    planned: Sequence[_Frame],
) -> list[_Frame]:
    """Labels belong to a failure mode, so a new judge of the same one needs no new draw."""
    alike: dict[tuple[Any, ...], dict[str, Run]] = {}
    for judge, run in window.runs.items():
        own = [one for one in parts if one.mode == run.mode]
        earlier = [one for one in own if (one.window_start, one.window_end) == _ends(window)]
        taken = [(one.since, one.until) for one in own] + [
            (one.since, one.until)
            for one in planned
            if run.mode in {other.mode for other in one.window.runs.values()}
        ]
        span = (earlier[0].since, earlier[0].until) if earlier else _not_taken(window, taken)
        late = window.sample.population_size - max((one.traffic for one in earlier), default=0)
        if span[0] < span[1] and late > 0:
            samples = tuple(sorted({one.sample_id for one in earlier}))
            alike.setdefault((*span, late, samples), {})[judge] = run
    found = (
        _frame(project, JudgedWindow(window.sample, runs, *_ends(window)), *key)
        for key, runs in alike.items()
    )
    return [frame for frame in found if frame]


def _ends(window: JudgedWindow) -> tuple[datetime, datetime]:
    return window.start, window.end


def _not_taken(
    window: JudgedWindow, taken: Sequence[tuple[datetime, datetime]]
) -> tuple[datetime, datetime]:
    """Windows can overlap, and each moment's traffic is drawn from once."""
    since = window.start
    for start, end in sorted(taken):
        if start <= since < end:
            since = end
    return since, min([window.end, *(start for start, _ in taken if start > since)])


def _frame(
    project: ProjectFolder,
    window: JudgedWindow,
    since: datetime,
    until: datetime,
    traffic: int,
    earlier: Sequence[str],
) -> _Frame | None:
    run_ids = [run.run_id for run in window.runs.values()]
    rows = project.store.tuples(
        sql.query("weekly_frame"),
        seed=str(project.seed),
        sample_id=window.sample.sample_id,
        earlier=list(earlier),
        run_ids=run_ids,
        since=since,
        until=until,
    )
    # A trace that is sealed in one failure mode is not judged in it, but can be in another.
    usable = [
        (trace_id, said)
        for trace_id, within, forgotten, said in rows
        if within and said and not forgotten
    ]
    if not usable:
        return None
    return _Frame(
        window,
        since,
        until,
        weight=traffic / sum(not forgotten for _, _, forgotten, _ in rows),
        trace_ids=[trace_id for trace_id, _ in usable],
        tiers=np.array([_tiers([said.get(one) for _, said in usable]) for one in run_ids]),
        share=sum(within for _, within, _, _ in rows)
        / (window.sample.size + window.sample.left_out),
    )


# In place of a tier, for a trace that this judge was not sent.
_UNJUDGED = -1


def _tiers(said: Sequence[tuple[Any, ...] | None]) -> Any:
    verdicts, scores, confidences = zip(*(one or (None,) * 3 for one in said), strict=True)
    sides, score = np.array([SIDES[one] for one in verdicts]), np.array(scores, dtype=float)
    flagged, passed = (
        score[(sides == side) & ~np.isnan(score)]
        for side in (VerdictClass.FLAGGED, VerdictClass.PASSED)
    )
    suspicion = np.array(confidences, dtype=float)
    if len(flagged) and len(passed):
        # A score can run either way, and the verdicts show which.
        suspicion = score * np.sign(flagged.mean() - passed.mean())
    return np.where([one is None for one in said], _UNJUDGED, tiers_of(sides, suspicion))


def _demands(parts: Sequence[WeeklyPart], frames: Sequence[_Frame]) -> list[Demand]:
    """Traffic counts once, however many judges or failure modes it was drawn for."""
    known = {(one.sample_id, one.since): Demand(one.since, one.until, one.appeal) for one in parts}
    return [*(known | {(f.window.sample.sample_id, f.since): f.demand for f in frames}).values()]


def _store(
    project: ProjectFolder,
    monitor: str,
    frame: _Frame,
    judge: str,
    tiers: Any,
    chosen: dict[str, Any],
    chances: Any,
    carried: tuple[float, float],
) -> None:
    sample, run = frame.window.sample, frame.window.runs[judge]
    present, sizes = (
        part.tolist() for part in np.unique(tiers[tiers != _UNJUDGED], return_counts=True)
    )
    draws = {
        trace_id: (present.index(tiers[at]), float(chances[at]))
        for trace_id, at in chosen.items()
        if tiers[at] != _UNJUDGED
    }
    audit = new_audit(
        project,
        judge,
        sample,
        run,
        audit_id=digest("weekly", monitor, run.run_id, frame.since),
        monitor=monitor,
        drawn=len(draws),
        signals=(),
        stratum_verdicts=tuple(said_of(Tier(tier)) for tier in present),
        stratum_sizes=sizes,
    )
    sealed = sealed_part(project, run.mode, sample.sample_id, run.run_id, run.traces)
    part = WeeklyPart(
        window_start=frame.window.start,
        window_end=frame.window.end,
        since=frame.since,
        until=frame.until,
        traffic=sample.population_size,
        weight=frame.weight,
        tiers=present,
        sealed=tuple(count * frame.share for count in sealed),
        appeal=frame.demand.appeal,
        carried=carried,
        **audit.model_dump(include={"audit_id", "monitor", "mode", "sample_id", "drawn_at"}),
    )
    project.store.append(WEEKLY_PARTS, [part])
    store_audit(project, audit, draws)


def said_of(tier: Tier) -> Said:
    if tier == Tier.NO_VERDICT:
        return Said.NO_VERDICT
    return Said.PASSED if tier.passed else Said.FLAGGED
