"""When a monitor raises an alert: a rate over its limit, a rise, or more unreadable replies."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import chain, takewhile

from truerate.estimates import (
    Basis,
    ErrorRates,
    Flags,
    Traffic,
    current_error_rates,
    describe_kind,
    describe_rate,
    describe_undecided,
    no_verdict_advice,
    source_of,
)
from truerate.monitors.episodes import Subject
from truerate.monitors.history import WindowResult, windows_of, without_overlap
from truerate.monitors.label_alerts import labels_say_over
from truerate.monitors.pinning import Watched
from truerate.monitors.schedule import local_time, runs_a_year
from truerate.monitors.silences import check_rates, check_source_windows
from truerate.monitors.tables import AlertKind, WindowState
from truerate.monitors.windows import audit_of, unchecked_window
from truerate.project_folder import ProjectFolder
from truerate.stats import (
    Change,
    Runs,
    Tally,
    Watch,
    likeliest_excess,
    likeliest_shift,
    sequential,
    stays_above,
)
from truerate.steps import Advice, advise, prefixed, step
from truerate.validation import SampleRun
from truerate.wording import counted, percent

# The windows in a row that must put the rate over its limit before that is in doubt.
WINDOWS_IN_DOUBT = 3


def check_windows(project: ProjectFolder, name: str, versions: Sequence[Watched]) -> None:
    a_year = runs_a_year(project.settings.monitors[name])
    recent = [windows_of(project, name, one.judge, last=max(round(a_year), 12)) for one in versions]
    if of_source := sorted(chain(*recent), key=lambda one: (one.window_end, one.recorded_at)):
        check_source_windows(project, name, without_overlap(of_source))
    for watched, windows in zip(versions, recent, strict=True):
        _check_judge(project, name, watched, windows, a_year)


def _check_judge(
    project: ProjectFolder,
    name: str,
    watched: Watched,
    recent: Sequence[WindowResult],
    a_year: float,
) -> None:
    """Checks the newest window, with the earlier ones that the same version judged."""
    judged = without_overlap(
        [w for w in recent if w.fingerprint == watched.version.fingerprint and w.sampled]
    )
    if not judged:
        return

    def subject(kind: AlertKind) -> Subject:
        return Subject(project, kind, name, watched.judge, watched.version.fingerprint)

    _check_no_verdicts(subject(AlertKind.NO_VERDICTS_ROSE), judged, a_year)
    if estimated := [window for window in judged if window.state == WindowState.ESTIMATED]:
        _check_limit(subject(AlertKind.OVER_LIMIT), watched, estimated, a_year)
        _check_rise(subject(AlertKind.RATE_ROSE), estimated, a_year)
        check_rates(subject(AlertKind.NO_RATE), estimated, a_year)


def check_shift(
    subject: Subject,
    watch: Watch,
    tallies: Sequence[tuple[datetime, Tally]],
    describe: Callable[[Change], Advice],
    starts: Sequence[datetime],
) -> None:
    """Alert on a rise. The new level is then the reference, so staying there is no news.

    A fall resets the reference too: a relapse after a fix is a rise, however bad things once were.
    `starts` has the time at which each tally's traffic begins.
    """
    last = subject.last_turn()
    # The run that showed a rise stays in, so that a second jump straight after it is seen.
    since = [
        tally
        for moment, tally in tallies
        if last is None or moment > last.as_of or (last.starts and moment == last.as_of)
    ]
    if change := watch.shift(Runs(since)):
        if change.is_up:
            subject.start(describe(change), tallies[-1][0], starts[-change.runs])
        else:
            subject.end("It fell.", tallies[-1][0])


def _check_rise(subject: Subject, windows: Sequence[WindowResult], a_year: float) -> None:
    def describe(change: Change) -> Advice:
        newest, began = windows[-1], _began(subject, windows[-change.runs])
        if newest.moved_kind:
            return advise(
                f"More traces are flagged in {subject.monitor}, {began}. "
                f"{_flagged(subject, change)}, against {percent(change.reference)} before. It may "
                f"be the judge that errs, as there are far more "
                f"{describe_kind(newest.moved_kind, newest.moved_field)} than it was measured on.",
                audit_of(newest).to("find out"),
            )
        since = f"{windows[-change.runs].window_start:%Y-%m-%dT%H:%MZ}.."
        measure = step("difference", judge=subject.judge, monitor=subject.monitor, after=since)
        rate = _newest_rate(subject, windows)
        return advise(
            f"The failure rate rose in {subject.monitor}, {began}. {_flagged(subject, change)}, "
            f"against {percent(change.reference)} before. {rate.text}",
            *rate.steps,
            measure.to("see how much it rose"),
        )

    tallies = [(window.window_end, _flags(window)) for window in windows]
    starts = [window.window_start for window in windows]
    check_shift(subject, Watch(sequential.RISE_BUDGET, a_year), tallies, describe, starts)


def _check_no_verdicts(subject: Subject, windows: Sequence[WindowResult], a_year: float) -> None:
    newest = windows[-1]
    advice = no_verdict_advice(newest.run_id)

    def gave_none(tally: Tally) -> str:
        return (
            f"{subject.judge} gave no verdict on {tally.count:,.0f} of the last "
            f"{tally.total:,.0f} traces sampled in {subject.monitor} ({percent(tally.rate)})"
        )

    tallies = [
        (
            window.window_end,
            Tally(window.no_verdict, window.sampled, window.no_verdict_design_effect),
        )
        for window in windows
    ]
    check_shift(
        subject,
        Watch(sequential.NO_VERDICT_BUDGET, a_year),
        tallies,
        lambda change: prefixed(
            f"{gave_none(change.recent)}, up from {percent(change.reference)}, "
            f"{_began(subject, windows[-change.runs])}.",
            advice,
        ),
        [window.window_start for window in windows],
    )
    # Too many no verdicts for a rate raises an alert at once, with no test against chance.
    last = subject.last_turn()
    is_news = last is None or (not last.starts and last.as_of < newest.window_end)
    if newest.state == WindowState.TOO_MANY_NO_VERDICTS and is_news:
        subject.start(
            prefixed(f"{gave_none(tallies[-1][1])}, too many for a rate.", advice),
            newest.window_end,
            newest.window_start,
        )


def _check_limit(
    subject: Subject, watched: Watched, windows: Sequence[WindowResult], a_year: float
) -> None:
    name = windows[-1].monitor
    limit = subject.project.settings.monitors[name].limit_for(watched.judge)
    doubt, as_of = replace(subject, kind=AlertKind.LIMIT_IN_DOUBT), windows[-1].window_end
    if limit is None:
        for one in (subject, doubt):
            one.end_if_open("The limit was removed.", as_of)
        return
    # The line holds for one mix of traffic, so only windows since the mix last moved count.
    alike = [*takewhile(lambda window: not window.moved_kind, reversed(windows))][::-1]
    if not alike or (rates := _error_rates(subject.project, watched, alike[-1])).moved:
        return
    line, likely = rates.flagged_share_at(limit), rates.expected_flags(limit, 1 - limit)
    watch = Watch(sequential.LIMIT_SAMPLING_BUDGET, a_year)

    def evidence(since: Sequence[Subject]) -> Runs:
        last = max((turn.as_of for one in since if (turn := one.last_turn())), default=datetime.min)
        return Runs(_flags(window) for window in alike if window.window_end > last)

    def start(alert: Subject, finding: str, comparison: str) -> None:
        change = _onset(Runs(map(_flags, alike)), likely, watch)
        first = alike[-change.runs]
        text = (
            f"The failure rate in {subject.monitor} {finding} its limit of {percent(limit)}, "
            f"{_began(subject, first)}. {_flagged(subject, change)}; at the limit it would flag "
            f"{comparison} "
        )
        advice = prefixed(text, _newest_rate(subject, windows))
        if alert is doubt and subject.project.settings.monitors[name].labels:
            # The same run draws them: see `draw_to_settle`.
            advice = advise(advice.text, step("label", queue="audit").to("settle it"))
        alert.start(advice, as_of, first.window_start)

    # Ending takes as much evidence as starting, so a share near the line does not flap.
    proof = watch.beyond(evidence([subject]), line)
    if proof and proof.is_up and not subject.is_open():
        start(subject, "is over", f"at most {percent(line)}.")
    elif (
        proof
        and not proof.is_up
        and not labels_say_over(subject.project, name, watched.judge, limit)
    ):
        subject.end_if_open("The rate is no longer clearly over the limit.", as_of)
    if subject.is_open():
        doubt.end_if_open("The rate is clearly over the limit.", as_of)
        return
    runs = evidence([subject, doubt])
    hint = watch.beyond(runs, likely)
    if hint and not hint.is_up:
        doubt.end_if_open("The rate no longer seems to be over the limit.", as_of)
    elif hint and stays_above(runs, likely, WINDOWS_IN_DOUBT) and not doubt.is_open():
        start(
            doubt,
            "seems to be over",
            f"about {percent(likely)}, but too few labels have measured it to rule out "
            f"{percent(line)}. More labels would settle it.",
        )


def _onset(runs: Runs, line: float, watch: Watch) -> Change:
    """The runs since a clear step across the line, or else those most clearly above it."""
    step = likeliest_shift(runs, up=True) if watch.shift(runs) else None
    crosses = step and step.reference <= line < step.recent.rate
    return step if step and crosses else likeliest_excess(runs, line)


def _error_rates(project: ProjectFolder, watched: Watched, window: WindowResult) -> ErrorRates:
    flags = Flags(window.flagged, window.no_verdict, window.sampled, window.design_effect)
    traffic = Traffic([SampleRun(str(window.sample_id), str(window.run_id))], flags)
    test = watched.test
    return current_error_rates(project, watched.judge, test.mode, test.fingerprint, test, traffic)


def _flags(window: WindowResult) -> Tally:
    flagged, sampled = window.flagged + window.sealed_flags, window.sampled + window.sealed
    return Tally(flagged, sampled, window.design_effect)


def _start(subject: Subject, window: WindowResult) -> str:
    return local_time(subject.project.settings.monitors[window.monitor], window.window_start)


def _began(subject: Subject, window: WindowResult) -> str:
    return f"most likely since {_start(subject, window)}"


def _flagged(subject: Subject, change: Change) -> str:
    tally = change.recent
    return (
        f"{subject.judge} flagged {tally.count:,.0f} of {tally.total:,.0f} traces "
        f"({percent(tally.rate)}) in the last {counted(change.runs, 'window').removeprefix('1 ')}"
    )


def _newest_rate(subject: Subject, windows: Sequence[WindowResult]) -> Advice:
    newest = windows[-1]
    if newest.rate is None or newest.low is None or newest.high is None:
        source = source_of(newest.basis)
        return advise(f"The newest window contradicts {source}, so its true rate is unknown.")
    rate = describe_rate(newest.rate, newest.low, newest.high)
    text = f"The true rate in the window from {_start(subject, newest)} is {rate}."
    if newest.undecided:
        text += f" {describe_undecided(newest.undecided)}."
    if newest.basis == Basis.FINAL_TEST:
        return prefixed(f"{text} ", unchecked_window(newest))
    return advise(text)
