"""What a monitor's weekly labels show, as they stand today."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import accumulate

from truerate import sql
from truerate.audits.results import DrawnLabel, drawn_labels
from truerate.audits.tables import Audit, WeeklyPart, WeeklyReading
from truerate.labels import definition_hash
from truerate.project_folder import ProjectFolder
from truerate.stats import (
    FOUR_WEEKS,
    LABELS_FOR_HEADLINE,
    WEEK,
    Batch,
    Drawn,
    Period,
    Stratum,
    Tier,
    last_weeks,
)
from truerate.values import Frozen, PassFail, now

# Four weeks that may end a week back, and one more to see where an unlabelled stretch began.
_FOR_HEADLINE = FOUR_WEEKS + 2 * WEEK


class _Turn(Frozen):
    audit_id: str
    trace_id: str
    chance: float
    turn: str
    in_turn: bool
    labelled_at: datetime | None
    defined_as: str | None


@dataclass(frozen=True)
class WeeklyLabels:
    """A monitor's draws for one failure mode, in order of time, with the audit behind each."""

    monitor: str
    batches: Sequence[Batch]
    audits: Sequence[Audit]
    # For each batch, the labels that were given under another definition of the failure mode.
    redefined: Sequence[int]

    @property
    def period(self) -> Period:
        return last_weeks(self.batches)

    @property
    def is_headline(self) -> bool:
        return self.period.labelled >= LABELS_FOR_HEADLINE

    def redefined_in(self, period: Period) -> int:
        counts = zip(self.batches, self.redefined, strict=True)
        since, until = period.span
        return sum(count for batch, count in counts if since < batch.until <= until)


def weekly_labels(
    project: ProjectFolder, monitor: str, judge: str, reach: timedelta = _FOR_HEADLINE
) -> WeeklyLabels | None:
    """The labels count whichever version or judge of the failure mode sorted their traces."""
    mode, store = project.judge(judge).mode, project.store
    recent = """FROM {stored.weekly_parts} SEMI JOIN {stored.audits} USING (audit_id)
                WHERE monitor = $monitor
                QUALIFY mode = $mode AND until > max(until) OVER () - $reach"""
    asked = {"monitor": monitor, "mode": mode, "reach": reach}
    parts = store.rows(WeeklyPart, f"SELECT * {recent} ORDER BY until, drawn_at", **asked)
    if not parts:
        return None
    query = f"SELECT * FROM {{stored.audits}} WHERE audit_id IN (SELECT audit_id {recent})"
    audits = {one.audit_id: one for one in store.rows(Audit, query, **asked)}
    # Two judges of one failure mode share their draws, and each sorts them in its own way.
    own_last = sorted(parts, key=lambda one: audits[one.audit_id].judge == judge)
    kept = {(one.sample_id, one.since): one.audit_id for one in own_last}
    parts = [one for one in parts if kept[one.sample_id, one.since] == one.audit_id]
    ids = [one.audit_id for one in parts]
    turns = store.rows(_Turn, sql.query("weekly_labels"), audit_ids=ids, mode=mode)
    labels, reached = drawn_labels(project, mode, ids), _reached(turns, parts)
    drawn, redefined = defaultdict(list), defaultdict(list)
    definition = definition_hash(project, mode)
    for turn, counts in zip(turns, reached, strict=True):
        drawn[turn.audit_id].append((turn.chance, counts))
        redefined[turn.audit_id].append(counts and turn.defined_as not in (None, definition))
    return WeeklyLabels(
        monitor,
        [
            _batch(part, audits[one], labels[one], drawn[one], lost)
            for part, one, lost in zip(parts, ids, _unreadable(project, parts), strict=True)
        ],
        [audits[one] for one in ids],
        [sum(redefined[one]) for one in ids],
    )


def _unreadable(project: ProjectFolder, parts: Sequence[WeeklyPart]) -> list[float]:
    """For each part, as things stand: rows can break or be mended after its draw.

    A window with no readable row has no part, so its rows go with the next one.
    """
    lost, ends = [0.0] * len(parts), [one.window_end for one in parts]
    for end, rows in project.store.tuples(
        sql.query("weekly_unreadable"), monitor=parts[0].monitor, after=parts[0].since
    ):
        if end <= ends[-1]:
            lost[bisect_left(ends, end)] += rows
    return lost


def _left_the_queue(parts: Sequence[WeeklyPart]) -> dict[str, datetime]:
    """For each part, the first draw for a window that ends four weeks or more after its own."""
    by_end = sorted(parts, key=lambda one: one.window_end)
    ends = [one.window_end for one in by_end]
    first = [*accumulate((one.drawn_at for one in by_end[::-1]), min, initial=datetime.max)][::-1]
    return {one.audit_id: first[bisect_left(ends, one.window_end + FOUR_WEEKS)] for one in parts}


def _reached(turns: Sequence[_Turn], parts: Sequence[WeeklyPart]) -> Iterator[bool]:
    """Whether reviewers have come to each draw, which says nothing of its label.

    They passed one over if they labelled a trace that stood behind it while both were in the queue.
    One that was labelled some other way counts only when its turn has come.
    """
    drawn_at = {one.audit_id: one.drawn_at for one in parts}
    left_at = _left_the_queue(parts)
    given = [(one, one.labelled_at) for one in turns if one.in_turn and one.labelled_at]

    def was_passed(own: _Turn) -> bool:
        return any(
            one.turn > own.turn
            and drawn_at[one.audit_id] >= drawn_at[own.audit_id]
            and at < left_at[own.audit_id]
            for one, at in given
        )

    for own in turns:
        if (own.labelled_at and own.in_turn) or was_passed(own):
            yield True
        else:
            ahead = (one for one in turns if one.audit_id == own.audit_id and one.turn <= own.turn)
            yield all(one.labelled_at for one in ahead)


def _batch(
    part: WeeklyPart,
    audit: Audit,
    labels: Sequence[DrawnLabel],
    turns: Sequence[tuple[float, bool]],
    unreadable: float,
) -> Batch:
    drawn = []
    for one, (chance, reached) in zip(labels, turns, strict=True):
        tier, ways = Tier(part.tiers[one.stratum]), {one.label, one.other_label}
        guess = 0.5 if one.label is None else float(one.label == PassFail.FAIL)
        may_fail, may_pass = ways != {PassFail.PASS}, ways != {PassFail.FAIL}
        drawn.append(Drawn(tier, chance, reached and may_fail, reached and may_pass, guess))
    return Batch(
        part.since,
        part.until,
        part.weight,
        dict(zip(map(Tier, part.tiers), audit.stratum_sizes, strict=True)),
        drawn,
        # A window's few labels cannot show how alike a group is, so this assumes the worst.
        max(audit.design_effect, audit.group_size),
        Stratum(*part.sealed),
        unreadable,
    )


def all_weekly_labels(project: ProjectFolder, judge: str) -> list[WeeklyLabels]:
    query = "SELECT DISTINCT monitor FROM {stored.weekly_parts} WHERE mode = $mode ORDER BY 1"
    monitors = project.store.tuples(query, mode=project.judge(judge).mode)
    return [found for (name,) in monitors if (found := weekly_labels(project, name, judge))]


def changed_weekly_readings(project: ProjectFolder) -> list[WeeklyReading]:
    readings = [
        _reading(judge, settings.mode, labels)
        for judge, settings in project.settings.judges.items()
        for labels in all_weekly_labels(project, judge)
    ]
    if not readings:
        return []
    query = """SELECT * FROM {stored.weekly_readings}
               QUALIFY read_at = max(read_at) OVER (PARTITION BY monitor, judge)"""
    stored = [
        one.model_dump(exclude={"read_at"}) for one in project.store.rows(WeeklyReading, query)
    ]
    return [one for one in readings if one.model_dump(exclude={"read_at"}) not in stored]


def _reading(judge: str, mode: str, labels: WeeklyLabels) -> WeeklyReading:
    period = labels.period
    rate, low, high = period.rate() if labels.is_headline else (None, None, None)
    return WeeklyReading(
        monitor=labels.monitor,
        judge=judge,
        mode=mode,
        **period.span._asdict(),
        newest=labels.batches[-1].until,
        labelled=period.labelled,
        rate=rate,
        low=low,
        high=high,
        headline=labels.is_headline,
        read_at=now(),
    )
