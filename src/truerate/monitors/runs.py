"""One run of a monitor. A judge that stops is set aside, and the others carry on."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime
from functools import partial

from filelock import Timeout

from truerate.errors import BadInput, Incomplete, Refused, TruerateError
from truerate.estimates import Estimate, record_estimate
from truerate.models import CallOptions
from truerate.monitors.alerts import check_windows
from truerate.monitors.announcing import announce
from truerate.monitors.drift_checks import check_drift
from truerate.monitors.history import Alert, WindowResult
from truerate.monitors.open_alerts import review_alerts
from truerate.monitors.overdue import check_overdue, mark_run
from truerate.monitors.pinning import Watched, watched_version
from truerate.monitors.schedule import Window
from truerate.monitors.slices import require_slice_fields
from truerate.monitors.sources import Wanted, readings, sample_reading
from truerate.monitors.stops import Stops
from truerate.monitors.windows import (
    describe_window_alone,
    judges_of,
    monitor_name,
    open_to_late_traces,
    record_window,
    refuse_missing_store,
    still_stands,
    window_result,
    windows_between,
    windows_due,
)
from truerate.project_folder import ProjectFolder
from truerate.samples import Sample, judge_sample
from truerate.values import now
from truerate.watching import watcher
from truerate.wording import counted

Due = Sequence[tuple[Watched, Wanted]]
# A judge's name -> the options for its calls, good until the block ends.
Calling = Callable[[str], AbstractContextManager[CallOptions]]
Show = Callable[[Estimate], None]


class Monitoring:
    def __init__(self, project: ProjectFolder, name: str) -> None:
        self.project, self.name, self.settings = project, name, project.settings.monitors[name]
        self.began, self.judges, self.stops = now(), judges_of(project, name), Stops(project, name)

    def choose_versions(self) -> list[Watched]:
        versions = []
        for judge in self.judges:
            with self.stops.catch(judge):
                versions.append(watched_version(self.project, judge))
        return versions

    def due_by(self, versions: Sequence[Watched], moment: datetime | None) -> Due:
        about, moment = (self.project, self.name), moment or self.began
        return [
            (
                one,
                {
                    **open_to_late_traces(*about, one.judge, moment),
                    **dict.fromkeys(windows_due(*about, one.judge, moment)),
                },
            )
            for one in versions
        ]

    def due_between(
        self, versions: Sequence[Watched], since: datetime, until: datetime | None
    ) -> Due:
        windows = windows_between(self.project, self.name, since, until or self.began)
        paid = sum(not watched.version.is_recorded for watched in versions)
        if most := len(windows) * paid * self.settings.sample:
            watcher().note(f"{counted(len(windows), 'window')}: at most {most:,} new verdicts.")
        return [(watched, dict.fromkeys(windows)) for watched in versions]

    def measure(self, due: Due, calling: Calling, show: Show) -> list[WindowResult]:
        """Newest first. A window that fails holds up no other."""
        # Judges that cost nothing read more traces than the others, so they share another sample.
        by_kind = defaultdict(list)
        for watched, wanted in due:
            by_kind[watched.version.is_recorded].append((watched, wanted))
        modes = {watched.test.mode for watched, _ in due}
        drawn = (
            (window, sample, alike)
            for alike in by_kind.values()
            for window, sample in self._samples(alike, modes)
        )
        results = []
        for window, sample, alike in drawn:
            for watched, wanted in alike:
                is_wanted = window in wanted and _is_news(wanted[window], sample)
                if is_wanted and not self.stops.has_given_up(watched.judge):
                    with self.stops.catch(watched.judge):
                        results.append(self._measure(watched, window, sample, calling, show))
        return results

    def check_windows(self, versions: Sequence[Watched]) -> None:
        check_windows(self.project, self.name, versions)

    def check_drift(
        self, versions: Sequence[Watched], moment: datetime | None, calling: Calling
    ) -> None:
        size = self.settings.drift_traces
        asked = [watched for watched in versions if not watched.version.is_recorded]
        for watched in self._running(asked) if size else ():
            with self.stops.catch(watched.judge), calling(watched.judge) as options:
                check_drift(self.project, watched, size, options, moment or self.began)

    def new_alerts(self) -> list[Alert]:
        query = """SELECT * FROM {alerts} WHERE raised_at >= $moment
                   AND (monitor = $name OR monitor IS NULL) ORDER BY raised_at"""
        return self.project.store.rows(Alert, query, name=self.name, moment=self.began)

    def _samples(self, due: Due, modes: set[str]) -> Iterator[tuple[Window, Sample]]:
        versions = [watched.version for watched, _ in due]
        wanted: Wanted = {}
        for window, known in (item for _, windows in due for item in windows.items()):
            other = wanted.get(window, known)
            wanted[window] = None if known is None or other is None else min(known, other)
        waiting = readings(self.settings, wanted)
        while waiting:
            reading = waiting.pop(0)
            if self.stops.has_given_up(None) or all(
                self.stops.has_given_up(watched.judge) for watched, _ in due
            ):
                return
            samples = {}
            with self.stops.catch(None) if None in reading.values() else _only_noted():
                try:
                    samples = sample_reading(self.project, self.name, reading, modes, versions)
                except BadInput:
                    # The fault may lie in one window's rows, and must not stop the others.
                    if len(apart := _apart(reading)) == 1:
                        raise
                    waiting[:0] = apart
            yield from samples.items()

    def _running(self, versions: Sequence[Watched]) -> list[Watched]:
        return [watched for watched in versions if watched.judge not in self.stops.errors]

    def _measure(
        self, watched: Watched, window: Window, sample: Sample, calling: Calling, show: Show
    ) -> WindowResult:
        project, judge, test = self.project, watched.judge, watched.test
        known = window_result(project, self.name, judge, window)
        if known and still_stands(project, known, sample):
            watcher().note(f"{describe_window_alone(known)} The source has nothing new for it.")
            return known
        run = estimate = None
        if sample.size:
            require_slice_fields(project, self.name, sample)
            with calling(judge) as options:
                run = judge_sample(
                    project, judge, watched.version, sample, options, test.reported_models
                )
            try:
                estimate = record_estimate(project, judge, test, sample, run)
                show(estimate)
                # A window holds the counts of its stored sample, even where all were counted.
                effect = estimate.design_effect * (run.traces / estimate.sampled)
                estimate = estimate.model_copy(update={"design_effect": effect})
            except Refused as refusal:
                # Asking again would change nothing, so that is the window's result.
                if refusal.code != "too_many_no_verdicts":
                    raise
        result = record_window(project, self.name, watched, window, sample, run, estimate)
        watcher().note(describe_window_alone(result))
        return result


def _apart(reading: Wanted) -> list[Wanted]:
    """Each new window alone, then together those that already have a result."""
    known: Wanted = {window: traces for window, traces in reading.items() if traces is not None}
    new: list[Wanted] = [{window: None} for window in reading if window not in known]
    return [*new, known] if known else new


def _is_news(known: int | None, sample: Sample) -> bool:
    return known is None or sample.population_size > known


@contextmanager
def _only_noted() -> Iterator[None]:
    """Windows that have their result keep it when their logs are gone, or have no times."""
    try:
        yield
    except TruerateError as error:
        watcher().note(f"Earlier windows were not checked for late traces. {error.message}")


@contextmanager
def running(project: ProjectFolder, name: str | None) -> Iterator[Monitoring]:
    """The monitor's only run. What stopped a judge is raised at the end."""
    name = monitor_name(project, name)
    refuse_missing_store(project)
    try:
        held = project.store.lock(f"monitor-{name}").acquire(blocking=False)
    except Timeout:
        check_overdue(project, name, is_running=True)
        announce(project, None)
        raise Incomplete(
            f"Another run of the monitor {name} is still going. Run this again when it has "
            "finished; a scheduled run fills in the windows that it missed."
        ) from None
    with held:
        yield (run := Monitoring(project, name))
    run.stops.raise_first()


@contextmanager
def running_as_due(
    project: ProjectFolder, name: str | None, moment: datetime | None
) -> Iterator[Monitoring]:
    """As `running`, for a run that nobody watches: it is on record, and a crash alerts."""
    with running(project, name) as run:
        mark = partial(mark_run, project, run.name, run.judges, moment or run.began)
        review_alerts(project, starting=run.name)
        mark(finished=False)
        try:
            yield run
        except Exception as error:
            run.stops.record_crash(error)
            announce(project, None)
            raise
        mark(finished=True)
