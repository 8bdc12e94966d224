"""Noticing that a save changed a judge, and what such a save may spend."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path

from truerate.errors import BadInput, LimitReached, Refused
from truerate.judges import Limits, current_version, prompt_paths
from truerate.models import spent_from
from truerate.monitors.tables import TRIGGERED_ROUNDS, TriggeredRound
from truerate.project_folder import ProjectFolder
from truerate.steps import step
from truerate.validation import rounds_of
from truerate.values import now
from truerate.watching import watcher
from truerate.wording import counted

# Saves closer together than this are one edit.
QUIET_SECONDS = 2.0
DAY = timedelta(days=1)


class Saves:
    """Polls the files, which unlike notifications also works on mounted volumes and links."""

    def __init__(self, project: ProjectFolder) -> None:
        self.project = project
        self._settled = self._seen = self._stamps()
        self._seen_at = 0.0
        self._fingerprints = _fingerprints(project)

    def untuned(self) -> list[str]:
        """Judges that were edited after their last round, while nothing was watching."""
        tuned = [judge for judge in self._fingerprints if rounds_of(self.project, judge)]
        return [judge for judge in tuned if needs_round(self.project, judge)]

    def poll(self, seconds: float) -> list[str] | None:
        """After a save has settled, the judges that it changed. `seconds` is a monotonic clock."""
        stamps = self._stamps()
        if stamps != self._seen:
            self._seen, self._seen_at = stamps, seconds
        if stamps == self._settled or seconds - self._seen_at < QUIET_SECONDS:
            return None
        self._settled = stamps
        try:
            self.project = self.project.reloaded()
        except BadInput as mistake:
            watcher().note(mistake.advice)
            watcher().note("Scheduled runs will fail until that is mended.")
            return None
        before, after = self._fingerprints, _fingerprints(self.project)
        self._fingerprints = before | after
        changed = [judge for judge in after if after[judge] != before.get(judge)]
        return [judge for judge in changed if needs_round(self.project, judge)]

    def _stamps(self) -> dict[Path, tuple[int, int, int]]:
        prompts = prompt_paths(self.project).values()
        stamps = {}
        for path in (self.project.settings_path, *prompts):
            with suppress(OSError):
                stat = path.stat()
                stamps[path] = (stat.st_mtime_ns, stat.st_size, stat.st_ino)
        return stamps


def needs_round(project: ProjectFolder, judge: str) -> bool:
    rounds = rounds_of(project, judge)
    with suppress(BadInput):
        if rounds and rounds[-1].fingerprint == current_version(project, judge).fingerprint:
            return False
    return True


@contextmanager
def within_daily_cap(project: ProjectFolder, judge: str) -> Iterator[Limits]:
    """What is left of the last 24 hours' cap. Hold the `on-save` lock, so that it stays left."""
    cap, began = project.settings.on_save, now()
    calls, cost = _spent_on_saves(project)
    version = current_version(project, judge)
    is_priced = version.price is not None
    limits = Limits(
        max_calls=max(cap.daily_calls - calls, 0),
        max_cost=max(cap.daily_cost - cost, 0) if is_priced else None,
    )
    rounds_before = len(rounds_of(project, judge))
    stop = None
    try:
        yield limits
    except LimitReached as error:
        stop = error
    finally:
        new_calls, new_cost = spent_from(project.cache_dir, limits.budget_id)
        made = [tuned.number for tuned in rounds_of(project, judge)[rounds_before:]]
        spent = TriggeredRound(
            judge=judge,
            round=max(made, default=None),
            calls=new_calls,
            cost=new_cost,
            started_at=began,
        )
        project.store.append(TRIGGERED_ROUNDS, [spent])
    if stop is None:
        return
    calls, cost = _spent_on_saves(project)
    raise Refused(
        "daily_cap",
        f"The round for {judge} was not finished: saves have spent {counted(calls, 'call')} and "
        f"${cost:.2f} in 24 hours, and [on_save] allows {cap.daily_calls:,} and "
        f"${cap.daily_cost:.2f}. Raise the cap in truerate.toml.",
        step("tune", judge=judge).to("tune by hand"),
    )


def _spent_on_saves(project: ProjectFolder) -> tuple[int, float]:
    ((calls, cost),) = project.store.tuples(
        "SELECT sum(calls), sum(cost) FROM {triggered_rounds} WHERE started_at > $since",
        since=now() - DAY,
    )
    return calls or 0, cost or 0.0


def _fingerprints(project: ProjectFolder) -> dict[str, str]:
    found = {}
    for judge in project.settings.judges:
        try:
            found[judge] = current_version(project, judge).fingerprint
        except BadInput as mistake:
            watcher().note(mistake.advice)
    return found
