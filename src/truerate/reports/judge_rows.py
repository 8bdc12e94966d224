"""One row for each judge, in the words that the studio and the report both use."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum

from truerate.audits import AUDITS
from truerate.errors import TruerateError
from truerate.estimates import Side, Slice, is_only_a_ceiling, rests_on, side_rests_on
from truerate.monitors import Alert, AlertKind, alerts_of, judges_of
from truerate.project_folder import ProjectFolder
from truerate.reports.headlines import OLD_AFTER, DescribedHeadline
from truerate.reports.status import JudgeStatus, judge_status
from truerate.samples import SAMPLES, Population
from truerate.steps import Advice, Line, step
from truerate.validation import describe_drift
from truerate.values import now
from truerate.wording import counted, days, percent, span

_OF_A_WINDOW = (
    AlertKind.OVER_LIMIT,
    AlertKind.LIMIT_IN_DOUBT,
    AlertKind.RATE_ROSE,
    AlertKind.NO_RATE,
)


class Tone(IntEnum):
    BAD = 0
    WARN = 1
    PLAIN = 2
    GOOD = 3

    def __str__(self) -> str:
        return self.name.lower()


@dataclass(frozen=True)
class Cell:
    text: str
    detail: str = ""
    tone: Tone = Tone.PLAIN


@dataclass(frozen=True)
class Concern:
    """What a reader must know before any rate."""

    title: str
    line: Line
    tone: Tone
    # The traces behind it: those flagged for an estimate, or those that audits found misjudged.
    estimate_id: str | None = None
    from_audits: bool = False


@dataclass(frozen=True)
class JudgeRow:
    judge: str
    # None for a judge whose files do not work. Its next step then says why.
    status: JudgeStatus | None
    rate: Cell
    limit: Cell
    age: Cell
    next_step: Advice
    concerns: tuple[Concern, ...]

    @property
    def urgency(self) -> Tone:
        return min([Tone.PLAIN, self.limit.tone, *(one.tone for one in self.concerns)])


def rows_of(project: ProjectFolder, judges: Iterable[str]) -> list[JudgeRow]:
    """The most urgent first."""
    return sorted((_row(project, judge) for judge in judges), key=lambda row: row.urgency)


def leading_concerns(rows: Iterable[JudgeRow]) -> list[tuple[Concern, list[str]]]:
    """Each with its judges, worst first. A monitor's alert is said once for all that it covers."""
    found: dict[str, tuple[Concern, list[str]]] = {}
    for row in rows:
        for one in row.concerns:
            key = f"{one.title} {one.line} {one.estimate_id} {one.from_audits and row.judge}"
            found.setdefault(key, (one, []))[1].append(row.judge)
    return sorted(found.values(), key=lambda pair: pair[0].tone)


def rate_cell(rate: float | None, low: float, high: float) -> Cell:
    if rate is None:
        return Cell("Unknown", "The judge's measured errors do not fit this sample", Tone.WARN)
    point = f"Under {percent(high)}" if is_only_a_ceiling(low, high) else percent(rate)
    return Cell(point, f"95% range {span(low, high)}")


def slice_cell(one: Slice) -> Cell:
    if one.rate is None or one.low is None or one.high is None:
        return Cell("Unknown", rests_on(one))
    found = rate_cell(one.rate, one.low, one.high)
    return Cell(found.text, f"{found.detail}, from {rests_on(one)}")


def side_cell(side: Side) -> Cell:
    if side.rate is None:
        return Cell("Unknown", "No labels of its own give a rate")
    found = rate_cell(side.rate, side.low, side.high)
    return Cell(found.text, f"{found.detail}, {side_rests_on(side)}")


def alert_concern(project: ProjectFolder, alert: Alert) -> Concern:
    estimate_id = None
    if alert.kind in _OF_A_WINDOW:
        estimate_id = project.store.value(
            "SELECT arg_max(estimate_id, window_end) FROM {windows} "
            "WHERE monitor = $monitor AND judge = $judge AND window_end <= $as_of",
            **alert.model_dump(include={"monitor", "judge", "as_of"}),
        )
    title = f"Alert since {alert.began_at or alert.as_of:%Y-%m-%d}"
    return Concern(title, alert.line, Tone.BAD, estimate_id, alert.kind == AlertKind.JUDGE_MISSES)


def _row(project: ProjectFolder, judge: str) -> JudgeRow:
    nothing = Cell("")
    try:
        status = judge_status(project, judge)
    except TruerateError as error:
        # A report is passed on, and where the project lies is no concern of its readers.
        why = Advice(error.message.replace(f"{project.root}/", ""), error.steps)
        alerts = (alert_concern(project, x) for x in alerts_of(project, judge) if not x.ended_at)
        concerns = (Concern("It cannot run", why, Tone.BAD), *alerts)
        mend = Advice("Mend its prompt or settings.", (step("tune", judge=judge),))
        return JudgeRow(judge, None, Cell("Not shown"), nothing, nothing, mend, concerns)
    rate, age = Cell("No rate yet"), nothing
    if described := status.headline:
        found, age = described.headline, _age(project, described)
        rate = rate_cell(found.rate, found.low, found.high)
        if found.population != Population.PRODUCTION:
            rate = Cell(rate.text, f"{rate.detail}. Not production", Tone.WARN)
    limit = _against_limit(project, judge, described)
    concerns = tuple(_concerns(project, status, age))
    return JudgeRow(judge, status, rate, limit, age, status.next_step, concerns)


def _against_limit(project: ProjectFolder, judge: str, described: DescribedHeadline | None) -> Cell:
    limits = {
        name: limit
        for name, monitor in project.settings.monitors.items()
        if (limit := monitor.limit_for(judge)) and judge in judges_of(project, name)
    }
    if not limits and not described:
        return Cell("")
    if not limits:
        return Cell("No limit set")
    found = described and described.headline
    window = described and described.estimate
    source = (found and found.monitor) or (window and window.window_end and window.source)
    # A rate from a file belongs to no monitor, so it is held to the strictest.
    limit = limits.get(str(source), min(limits.values()))
    detail = f"The limit is {percent(limit)}"
    if not found or found.rate is None or found.population != Population.PRODUCTION:
        return Cell("Not known", detail)
    if found.low > limit:
        return Cell("Over the limit", detail, Tone.BAD)
    if found.high > limit:
        return Cell("May be over", f"{detail}, inside the range", Tone.WARN)
    return Cell("Within the limit", detail, Tone.GOOD)


def _age(project: ProjectFolder, described: DescribedHeadline) -> Cell:
    found = described.headline
    if found.since and found.until:
        return _aged(found.until, f"Traffic of {days(found.since, found.until)}")
    made = described.estimate or project.store.find(AUDITS, audit_id=found.audit_id)[0]
    (sample,) = project.store.find(SAMPLES, sample_id=made.sample_id)
    return _aged(sample.drawn_at, f"Sampled {sample.drawn_at:%Y-%m-%d}; its traces have no times")


def _aged(newest: datetime, detail: str) -> Cell:
    age = now() - newest
    text = f"{counted(age.days, 'day')} old" if age.days > 0 else "Under a day old"
    return Cell(text, detail, Tone.WARN if age > OLD_AFTER else Tone.PLAIN)


def _concerns(project: ProjectFolder, status: JudgeStatus, age: Cell) -> Iterator[Concern]:
    yield from (alert_concern(project, alert) for alert in status.alerts)
    if drift := status.validation.drift:
        yield Concern("Drifted since its final test", describe_drift(drift), Tone.WARN, None, True)
    if status.headline and age.tone == Tone.WARN:
        estimate = status.headline.estimate or status.estimate
        text = f"This rate is {age.text}, and may not be today's. {age.detail}."
        yield Concern("Stale data", text, Tone.WARN, estimate.estimate_id if estimate else None)
