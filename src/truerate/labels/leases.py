"""Which trace each reviewer is reading now, so that two are not given the same one.

A person reads one trace at a time, so each has one lease. They are kept in a file, which the studio
and any number of terminals share.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from threading import RLock

from pydantic import ValidationError

from truerate.files import write_text
from truerate.project_folder import ProjectFolder
from truerate.values import Frozen, now

# A file lock is polled, so a thread that waited for one would lose up to 50 ms and its turn.
_IN_THIS_PROCESS = RLock()


class Lease(Frozen):
    trace_id: str
    modes: tuple[str, ...]
    until: datetime


class _Held(Frozen):
    by_reviewer: dict[str, Lease]


class Leases:
    def __init__(self, project: ProjectFolder) -> None:
        self._path = project.data_dir / "truerate.leases"
        self._lasts = timedelta(minutes=project.settings.project.lease_minutes)
        self._held: dict[str, Lease] = {}
        # Losing them costs at most a trace that two people read.
        with suppress(FileNotFoundError, ValidationError):
            held = _Held.model_validate_json(self._path.read_bytes()).by_reviewer
            self._held = {name: lease for name, lease in held.items() if lease.until > now()}

    def of(self, reviewer: str) -> str | None:
        return self._held[reviewer].trace_id if reviewer in self._held else None

    def of_others(self, reviewer: str, modes: Collection[str]) -> set[str]:
        others = (lease for name, lease in self._held.items() if name != reviewer)
        return {lease.trace_id for lease in others if set(lease.modes) & set(modes)}

    def take(self, reviewer: str, trace_id: str, modes: tuple[str, ...]) -> None:
        self._held[reviewer] = Lease(trace_id=trace_id, modes=modes, until=now() + self._lasts)
        self._write()

    def release(self, reviewer: str) -> None:
        if self._held.pop(reviewer, None):
            self._write()

    def _write(self) -> None:
        write_text(self._path, _Held(by_reviewer=self._held).model_dump_json())


@contextmanager
def leases_of(project: ProjectFolder) -> Iterator[Leases]:
    """Read the queue inside the block. A lease ends only after its label is on disk, so a trace
    is then seen to have one or the other."""
    with _IN_THIS_PROCESS, project.store.lock("leases"):
        yield Leases(project)
