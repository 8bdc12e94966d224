"""One run of a monitor. A judge that stops is set aside, and the others carry on."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime

from filelock import Timeout

from truerate.errors import Incomplete, Refused
from truerate.estimates import Estimate, record_estimate
from truerate.models import CallOptions
from truerate.monitors.alerts import check_windows
from truerate.monitors.drift_checks import check_drift
from truerate.monitors.history import Alert, WindowResult
from truerate.monitors.pinning import Watched, watched_version
from truerate.monitors.schedule import Window
from truerate.monitors.sources import sample_window
from truerate.monitors.stops import Stops
from truerate.monitors.windows import (
    describe_window,
    judges_of,
    monitor_name,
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

Due = Sequence[tuple[Watched, Sequence[Window]]]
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
        moment = moment or self.began
        return [(one, windows_due(self.project, self.name, one.judge, moment)) for one in versions]

    def due_between(
        self, versions: Sequence[Watched], since: datetime, until: datetime | None
    ) -> Due:
        windows = windows_between(self.project, self.name, since, until or self.began)
        if most := len(windows) * len(versions) * self.settings.sample:
            watcher().note(f"{counted(len(windows), 'window')}: at most {most:,} new verdicts.")
        return [(watched, windows) for watched in versions]

    def measure(self, due: Due, calling: Calling, show: Show) -> list[WindowResult]:
        """Newest first, so that a window that cannot be read holds up none after it."""
        modes = {watched.test.mode for watched, _ in due}
        results = []
        with self.stops.catch(None):
            for window in sorted({one for _, windows in due for one in windows}, reverse=True):
                wanted = self._running([watched for watched, windows in due if window in windows])
                if not wanted:
                    continue
                sample = sample_window(self.project, self.name, window, modes)
                for watched in wanted:
                    with self.stops.catch(watched.judge):
                        results.append(self._measure(watched, window, sample, calling, show))
        return results

    def check_windows(self, versions: Sequence[Watched]) -> None:
        for watched in versions:
            check_windows(self.project, self.name, watched)

    def check_drift(
        self, versions: Sequence[Watched], moment: datetime | None, calling: Calling
    ) -> None:
        size = self.settings.drift_traces
        for watched in self._running(versions) if size else ():
            with self.stops.catch(watched.judge), calling(watched.judge) as options:
                check_drift(self.project, watched, size, options, moment or self.began)

    def new_alerts(self) -> list[Alert]:
        query = """SELECT * FROM {alerts} WHERE raised_at >= $moment
                   AND (monitor = $name OR monitor IS NULL) ORDER BY raised_at"""
        return self.project.store.rows(Alert, query, name=self.name, moment=self.began)

    def _running(self, versions: Sequence[Watched]) -> list[Watched]:
        return [watched for watched in versions if watched.judge not in self.stops.errors]

    def _measure(
        self, watched: Watched, window: Window, sample: Sample, calling: Calling, show: Show
    ) -> WindowResult:
        project, judge, test = self.project, watched.judge, watched.test
        known = window_result(project, self.name, judge, window)
        if known and still_stands(project, known, sample):
            watcher().note(f"{describe_window(known)} The source has nothing new for it.")
            return known
        run = estimate = None
        if sample.size:
            with calling(judge) as options:
                run = judge_sample(
                    project, judge, watched.version, sample, options, test.reported_models
                )
            try:
                estimate = record_estimate(project, judge, test, sample, run)
                show(estimate)
            except Refused as refusal:
                # Asking again would change nothing, so that is the window's result.
                if refusal.code != "too_many_no_verdicts":
                    raise
        result = record_window(project, self.name, watched, window, sample, run, estimate)
        watcher().note(describe_window(result))
        return result


@contextmanager
def running(project: ProjectFolder, name: str | None) -> Iterator[Monitoring]:
    """The monitor's only run. What stopped a judge is raised at the end."""
    name = monitor_name(project, name)
    refuse_missing_store(project)
    try:
        held = project.store.lock(f"monitor-{name}").acquire(blocking=False)
    except Timeout:
        raise Incomplete(
            f"Another run of the monitor {name} is still going. Run this again when it has "
            "finished; a scheduled run fills in the windows that it missed."
        ) from None
    with held:
        yield (run := Monitoring(project, name))
    run.stops.raise_first()
