"""truerate.lock: what a checkout needs to know of each final test. It holds no trace text."""

from dataclasses import dataclass

from truerate.labels import Split
from truerate.lock_file import LockFile, read_lock
from truerate.project_folder import ProjectFolder
from truerate.stats import Mix, Share, Shift
from truerate.validation.tables import FinalTest
from truerate.values import Frozen


@dataclass(frozen=True)
class Drift:
    number: str
    shift: Shift
    tested: Share
    audited: Share


class LockedDrift(Frozen):
    audit_id: str
    found: tuple[Drift, ...]


class LockedTest(Frozen):
    test: FinalTest
    # The version's `parts`, so that a change can be named without the store.
    parts: dict[str, str]
    # What kinds of trace it held. None where that is no longer known.
    mix: Mix | None = None
    # What has been learned of it since. A checkout has no audits and no labels to ask.
    drift: LockedDrift | None = None
    changed_labels: int = 0
    # Its traces that the judge would now be sent in other words.
    changed_traces: int = 0
    # `forget` erased text that it needs, so no undoing makes it current again.
    lost: bool = False
    # Short hashes of the traces that it, or the tuning before it, used, by the split that they
    # go to in any other data folder.
    used: dict[Split, str] | None = None


def locked_tests(project: ProjectFolder) -> tuple[LockedTest, ...]:
    return read_lock(project, LockFile[LockedTest])
