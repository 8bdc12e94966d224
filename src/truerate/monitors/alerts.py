"""When a monitor raises an alert: a rate over its limit, a rise, or more unreadable replies."""

from collections.abc import Callable, Sequence
from datetime import datetime
from itertools import takewhile

from truerate.estimates import (
    Basis,
    Flags,
    Traffic,
    audit_step,
    current_error_rates,
    describe_kind,
    describe_rate,
    describe_undecided,
    no_verdict_advice,
    source_of,
    unchecked,
)
from truerate.monitors.episodes import Subject
from truerate.monitors.history import WindowResult, windows_of, without_overlap
from truerate.monitors.pinning import Watched
from truerate.monitors.schedule import runs_a_year
from truerate.monitors.tables import AlertKind, WindowState
from truerate.project_folder import ProjectFolder
from truerate.stats import Change, Runs, Tally, Watch, sequential
from truerate.steps import Advice, advise, prefixed, step
from truerate.validation import SampleRun
from truerate.wording import counted, percent


def check_windows(project: ProjectFolder, name: str, watched: Watched) -> None:
    """Checks the newest window, with the earlier ones that the same version judged."""
    monitor, judge = project.settings.monitors[name], watched.judge
    a_year = runs_a_year(monitor)
    recent = windows_of(project, name, judge, last=max(round(a_year), 12))
    judged = without_overlap(
        [w for w in recent if w.fingerprint == watched.version.fingerprint and w.sampled]
    )
    if not judged:
        return

    def subject(kind: AlertKind) -> Subject:
        return Subject(project, kind, name, judge, watched.version.fingerprint)

    _check_no_verdicts(subject(AlertKind.NO_VERDICTS_ROSE), judged, a_year)
    if estimated := [window for window in judged if window.state == WindowState.ESTIMATED]:
        _check_limit(subject(AlertKind.OVER_LIMIT), watched, estimated, a_year)
        _check_rise(subject(AlertKind.RATE_ROSE), estimated, a_year)


def check_shift(
    subject: Subject,
    watch: Watch,
    tallies: Sequence[tuple[datetime, Tally]],
    describe: Callable[[Change], Advice],
) -> None:
    """Alert on a rise. The new level is then the reference, so staying there is no news.

    A fall resets the reference too: a relapse after a fix is a rise, however bad things once were.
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
            subject.start(describe(change), tallies[-1][0])
        else:
            subject.end("It fell.", tallies[-1][0])


def _check_rise(subject: Subject, windows: Sequence[WindowResult], a_year: float) -> None:
    def describe(change: Change) -> Advice:
        newest = windows[-1]
        if newest.moved_kind:
            return advise(
                f"More traces are flagged in {subject.monitor}. {_flagged(subject, change)}, "
                f"against {percent(change.reference)} before. It may be the judge that errs, as "
                f"there are far more {describe_kind(newest.moved_kind, newest.moved_field)} than "
                f"it was measured on.",
                audit_step(newest.judge).to("find out"),
            )
        since = f"{windows[-change.runs].window_start:%Y-%m-%dT%H:%MZ}.."
        measure = step("difference", judge=subject.judge, monitor=subject.monitor, after=since)
        rate = _newest_rate(windows)
        return advise(
            f"The failure rate rose in {subject.monitor}. {_flagged(subject, change)}, against "
            f"{percent(change.reference)} before. {rate.text}",
            *rate.steps,
            measure.to("see how much it rose"),
        )

    tallies = [(window.window_end, _flags(window)) for window in windows]
    check_shift(subject, Watch(sequential.RISE_BUDGET, a_year), tallies, describe)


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
            f"{gave_none(change.recent)}, up from {percent(change.reference)}.", advice
        ),
    )
    # Too many no verdicts for a rate raises an alert at once, with no test against chance.
    last = subject.last_turn()
    is_news = last is None or (not last.starts and last.as_of < newest.window_end)
    if newest.state == WindowState.TOO_MANY_NO_VERDICTS and is_news:
        subject.start(
            prefixed(f"{gave_none(tallies[-1][1])}, too many for a rate.", advice), tallies[-1][0]
        )


def _check_limit(
    subject: Subject, watched: Watched, windows: Sequence[WindowResult], a_year: float
) -> None:
    limit = subject.project.settings.monitors[windows[-1].monitor].limit_for(watched.judge)
    last, as_of = subject.last_turn(), windows[-1].window_end
    is_open = last is not None and last.starts
    if limit is None:
        if is_open:
            subject.end("The limit was removed.", as_of)
        return
    # The line holds for one mix of traffic, so only windows since the mix last moved count.
    alike = [*takewhile(lambda window: not window.moved_kind, reversed(windows))][::-1]
    if not alike or (line := _line(subject.project, watched, alike[-1], limit)) is None:
        return
    runs = Runs(_flags(w) for w in alike if last is None or w.window_end > last.as_of)
    # Ending takes as much evidence as starting, so a share near the line does not flap.
    change = Watch(sequential.LIMIT_SAMPLING_BUDGET, a_year).beyond(runs, line)
    if change and change.is_up and not is_open:
        subject.start(
            prefixed(
                f"The failure rate in {subject.monitor} is over its limit of {percent(limit)}. "
                f"{_flagged(subject, change)}; at the limit it would flag at most "
                f"{percent(line)}. ",
                _newest_rate(windows),
            ),
            as_of,
        )
    elif change and not change.is_up and is_open:
        subject.end("The rate is no longer clearly over the limit.", as_of)


def _line(
    project: ProjectFolder, watched: Watched, window: WindowResult, limit: float
) -> float | None:
    """The flagged share above which the true rate is over the limit, if that is known."""
    flags = Flags(window.flagged, window.no_verdict, window.sampled, window.design_effect)
    traffic = Traffic([SampleRun(str(window.sample_id), str(window.run_id))], flags)
    test = watched.test
    rates = current_error_rates(project, watched.judge, test.mode, test.fingerprint, test, traffic)
    return None if rates.moved else rates.flagged_share_at(limit)


def _flags(window: WindowResult) -> Tally:
    flagged, sampled = window.flagged + window.sealed_flags, window.sampled + window.sealed
    return Tally(flagged, sampled, window.design_effect)


def _flagged(subject: Subject, change: Change) -> str:
    tally = change.recent
    return (
        f"{subject.judge} flagged {tally.count:,.0f} of {tally.total:,.0f} traces "
        f"({percent(tally.rate)}) in the last {counted(change.runs, 'window').removeprefix('1 ')}"
    )


def _newest_rate(windows: Sequence[WindowResult]) -> Advice:
    newest = windows[-1]
    if newest.rate is None or newest.low is None or newest.high is None:
        source = source_of(newest.basis)
        return advise(f"The newest window contradicts {source}, so its true rate is unknown.")
    rate = describe_rate(newest.rate, newest.low, newest.high)
    text = f"The true rate in the window to {newest.window_end:%Y-%m-%d %H:%M} UTC is {rate}."
    if newest.undecided:
        text += f" {describe_undecided(newest.undecided)}."
    if newest.basis == Basis.FINAL_TEST:
        return prefixed(f"{text} ", unchecked(newest.judge))
    return advise(text)
