"""Choosing the judged samples that a comparison rests on."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from truerate.errors import BadInput, Refused
from truerate.estimates import JudgedSample, Question, Sides
from truerate.monitors.history import monitors_of, windows_of, without_overlap
from truerate.monitors.schedule import parse_moment
from truerate.project_folder import ProjectFolder
from truerate.steps import step
from truerate.values import now
from truerate.watching import watcher
from truerate.wording import counted


class JudgedWindow(JudgedSample):
    fingerprint: str
    start: datetime
    end: datetime


@dataclass(frozen=True)
class RecordedWindows:
    """A monitor's judged windows for one judge, oldest first, none overlapping another."""

    monitor: str
    samples: Sequence[JudgedWindow]
    timezone: str

    def within(self, period: str | None) -> list[JudgedWindow]:
        """The windows that start in `FROM..TO`. Either end may be left open."""
        found = self._starting_in(period) if period else list(self.samples)
        return _of_version(found, found[-1].fingerprint)

    def two_periods(
        self, before: str | None, after: str | None
    ) -> tuple[list[JudgedWindow], list[JudgedWindow]]:
        """With no `after`, the newest window. With no `before`, as many windows just before it."""
        later = self.within(after) if after else [self.samples[-1]]
        if before:
            earlier = self._starting_in(before)
            if set(earlier) & set(later):
                raise BadInput("--before and --after share a window. Give two separate periods.")
        else:
            earlier = [one for one in self.samples if one.end <= later[0].start][-len(later) :]
        if not earlier:
            raise Refused(
                "no_windows",
                "No earlier window has been judged, so there is nothing to compare with.",
                step("backfill", since="7d").to("fill some in"),
            )
        if not any(one.fingerprint == later[-1].fingerprint for one in earlier):
            raise Refused(
                "versions_differ",
                "Two versions of the judge read these periods, and they do not err alike. Give "
                "periods that one version read: the `windows` view has each one's fingerprint.",
            )
        return _of_version(earlier, later[-1].fingerprint), later

    def _starting_in(self, period: str) -> list[JudgedWindow]:
        start, end = ends_of(period, self.timezone)
        if found := [one for one in self.samples if start <= one.start < end]:
            return found
        raise BadInput(
            f"No judged window starts in {period}. They run from "
            f"{self.samples[0].start:%Y-%m-%d %H:%M} to {self.samples[-1].end:%Y-%m-%d %H:%M} UTC."
        )


def ends_of(period: str, timezone: str) -> tuple[datetime, datetime]:
    first, dots, last = period.partition("..")
    if not dots:
        raise BadInput(
            f"{period!r} is not a period. Write FROM..TO, such as 2026-03-01..2026-03-08, "
            "14d..7d, or 7d.. for the last week. To compare a field's values, add --field."
        )
    start = parse_moment(first, now(), timezone) if first else datetime.min
    end = parse_moment(last, now(), timezone) if last else datetime.max
    return start, end


def chosen_monitor(project: ProjectFolder, judge: str, monitor: str | None) -> str:
    known = monitors_of(project, judge)
    if known and monitor not in known and (monitor is not None or len(known) > 1):
        raise BadInput(f"Name one of the monitors of {judge} with --monitor: {', '.join(known)}")
    return monitor or next(iter(known), "")


def sides_in_windows(project: ProjectFolder, asked: Question) -> Sides:
    windows = _recorded_windows(project, asked.judge, asked.monitor)
    if asked.field is None:
        found = windows.two_periods(asked.before, asked.after)
    else:
        found = (windows.within(asked.during),) * 2
    before, after = (tuple(JudgedSample(**dict(one)) for one in side) for side in found)
    return Sides(question=asked, before=before, after=after, source=windows.monitor)


def _recorded_windows(project: ProjectFolder, judge: str, monitor: str | None) -> RecordedWindows:
    name = chosen_monitor(project, judge, monitor)
    samples = [
        JudgedWindow(
            sample_id=w.sample_id,
            run_id=w.run_id,
            fingerprint=w.fingerprint,
            start=w.window_start,
            end=w.window_end,
        )
        for w in without_overlap(windows_of(project, name, judge))
        if w.sample_id and w.run_id
    ]
    if not samples:
        raise Refused(
            "no_windows",
            f"No monitor has judged a window with {judge} yet.",
            *([step("monitor")] if project.settings.monitors else []),
            step("difference", judge=judge, traces="FILE", field="FIELD").to(
                "compare within one file instead"
            ),
        )
    settings = project.settings.monitors.get(name)
    return RecordedWindows(name, samples, settings.timezone if settings else "UTC")


def _of_version(samples: Sequence[JudgedWindow], fingerprint: str) -> list[JudgedWindow]:
    own = [sample for sample in samples if sample.fingerprint == fingerprint]
    if others := len(samples) - len(own):
        watcher().note(f"Left out {counted(others, 'window')} that another judge version read.")
    return own
