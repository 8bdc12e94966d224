"""The headline in words, with all that a reader must know beside it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta

from truerate.audits import (
    AUDITS,
    WeeklyLabels,
    all_weekly_labels,
)
from truerate.estimates import (
    Basis,
    Estimate,
    Headline,
    describe_estimate,
    describe_rate,
    estimates_of,
    headline_of,
)
from truerate.judges import JudgeVersion, is_redefined
from truerate.labels import Queue
from truerate.monitors import (
    WindowState,
    describe_window_alone,
    labelling_of_drawn,
    monitors_of,
    windows_of,
)
from truerate.project_folder import ProjectFolder
from truerate.reports.queue_sizes import waiting_traces
from truerate.samples import Population
from truerate.stats import LABELS_FOR_HEADLINE, Span
from truerate.steps import Line, advise, prefixed, step
from truerate.validation import State, Validation
from truerate.values import now
from truerate.wording import counted, days, listed

OLD_AFTER = timedelta(days=14)


@dataclass(frozen=True)
class DescribedHeadline:
    headline: Headline
    # The estimate that it is, if it is one.
    estimate: Estimate | None
    # The stretches of its period, a week or longer, that have no label.
    unlabelled: Sequence[Span]
    # What it rests on, then what to know beside it.
    notes: Sequence[Line]

    @property
    def title(self) -> str:
        if self.headline.population != Population.PRODUCTION:
            return "The project's unlabelled traces"
        if self.headline.since is None or self.headline.until is None:
            return "Production traffic with no times"
        return f"Production traffic, {days(self.headline.since, self.headline.until)}"

    @property
    def figure(self) -> Estimate | Headline:
        """What to draw. An estimate also has the raw rate, and says why it may have no rate."""
        return self.estimate or self.headline

    @property
    def lines(self) -> Iterator[Line]:
        found = self.headline
        if found.rate is not None:
            yield f"Likely true failure rate: {describe_rate(found.rate, found.low, found.high)}"
        yield from self.notes


def described_headline(
    project: ProjectFolder, judge: str, version: JudgeVersion, validation: Validation
) -> DescribedHeadline | None:
    if (headline := headline_of(project, judge)) is None:
        return None
    estimates = (e for e in estimates_of(project, judge) if e.estimate_id == headline.estimate_id)
    estimate, every = next(estimates, None), all_weekly_labels(project, judge)
    weekly = next((one for one in every if one.monitor == headline.monitor), None)
    if weekly:
        notes = [*_weekly_notes(project, judge, weekly)]
    else:
        notes = [*_sample_notes(project, headline, estimate, version, validation)]
        notes += [_too_few(one) for one in every if not one.is_headline]
    notes += _cautions(project, judge, headline, validation)
    return DescribedHeadline(headline, estimate, weekly.period.unlabelled if weekly else (), notes)


def _weekly_notes(project: ProjectFolder, judge: str, weekly: WeeklyLabels) -> Iterator[Line]:
    period, label = weekly.period, step("label", queue="audit")
    yield (
        f"From {counted(period.labelled, 'weekly label')} of the monitor {weekly.monitor}, "
        "assuming nothing of the judge"
    )
    if period.unlabelled:
        gaps = listed([days(*gap) for gap in period.unlabelled])
        yield advise(
            f"No labels for {gaps}, so the range allows any rate there. The labelled weeks alone "
            f"give {describe_rate(*period.labelled_part.rate())}.",
            label.to("narrow it"),
        )
    if period.span.until < (newest := weekly.batches[-1].until):
        yield f"Waiting for labels, and not yet in this rate: {days(period.span.until, newest)}"
    if skipped := period.skipped:
        mode = project.judge(judge).mode
        ways = {Queue.AUDIT: label, Queue.CONFLICTS: step("label", mode=mode, queue="conflicts")}
        yield advise(
            f"Skipped or tied: {counted(skipped, 'trace')}; the range covers them both ways.",
            *(ways[queue] for queue, size in waiting_traces(project, mode, *ways).items() if size),
        )
    if redefined := weekly.redefined_in(period):
        yield f"The definition has been edited since {redefined:,} of these labels were given"
    if unreadable := round(period.unreadable):
        yield f"The range covers {counted(unreadable, 'unreadable row')} both ways"
    windows = windows_of(project, weekly.monitor, judge)
    quiet = [Span(w.window_start, w.window_end) for w in windows if w.state == WindowState.EMPTY]
    is_running = weekly.monitor in project.settings.monitors
    if holes := period.left_out(quiet):
        text = f"This rate leaves out {listed([days(*one) for one in holes])}: nothing was drawn."
        since, until = (f"{end:%Y-%m-%dT%H:%MZ}" for end in (holes[0].since, holes[-1].until))
        fill = step("backfill", monitor=weekly.monitor, since=since, until=until)
        yield advise(text, fill.to("fill that in")) if is_running else text
    if not is_running:
        yield f"The monitor {weekly.monitor} is no longer in truerate.toml; this was its last rate"
    for window in windows[-1:]:
        yield prefixed("Latest window: ", describe_window_alone(window))


def _too_few(weekly: WeeklyLabels) -> str:
    return (
        f"The last four weeks of {weekly.monitor} have {counted(weekly.period.labelled, 'label')}. "
        f"From {LABELS_FOR_HEADLINE}, its weekly labels give the rate"
    )


def _sample_notes(
    project: ProjectFolder,
    headline: Headline,
    estimate: Estimate | None,
    version: JudgeVersion,
    validation: Validation,
) -> Iterator[Line]:
    if estimate:
        check = labelling_of_drawn(project, estimate.source, estimate.judge)
        # Where there is no rate, the first line says why.
        yield from list(describe_estimate(estimate, check))[0 if estimate.contradiction else 1 :]
        mode, fingerprint = estimate.mode, estimate.fingerprint
    else:
        (audit,) = project.store.find(AUDITS, audit_id=headline.audit_id)
        yield (
            f"From the audit of {audit.drawn_at:%Y-%m-%d} ({counted(headline.labels, 'label')}), "
            "assuming nothing of the judge"
        )
        mode, fingerprint = audit.mode, audit.fingerprint
    is_corrected = headline.basis != Basis.OWN_AUDIT
    if fingerprint != version.fingerprint:
        if is_redefined(project, mode, fingerprint):
            yield "The definition has been edited since, and this rate is for the earlier one"
        elif is_corrected:
            yield f"An earlier version of the judge ({fingerprint[:8]}) measured this"
    elif is_corrected and estimate:
        test = validation.current_test
        if test is None or test.final_test_id != estimate.final_test_id:
            yield "The final test behind this rate is out of date"


def _cautions(
    project: ProjectFolder, judge: str, headline: Headline, validation: Validation
) -> Iterator[str]:
    if headline.until and (age := now() - headline.until) > OLD_AFTER:
        yield f"This is old data: its newest traffic is from {counted(age.days, 'day')} ago"
    if validation.state == State.DRIFTED:
        yield "The judge has drifted since its final test"
    for monitor in monitors_of(project, judge):
        for window in windows_of(project, monitor, judge, last=1):
            if window.pinned and monitor in project.settings.monitors:
                yield (
                    f"The monitor {monitor} is pinned to the judge's last validated version "
                    f"({window.fingerprint[:8]})"
                )
