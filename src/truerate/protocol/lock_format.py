"""truerate.lock: what a checkout needs to know of each final test. It holds no trace text."""

from dataclasses import dataclass

from pydantic import ValidationError

from truerate.errors import BadInput
from truerate.files import read_text
from truerate.project import Project
from truerate.protocol.mix import Mix
from truerate.stats.shares import Share
from truerate.stats.weighted import Shift
from truerate.store.tables.measurements import FinalTest
from truerate.values import Frozen

LOCK_FILE = "truerate.lock"
LOCK_FORMAT = 2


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
    # `forget` erased text that it needs, so no undoing makes it current again.
    lost: bool = False
    # Short hashes of the traces that it, or the tuning before it, used.
    used: str | None = None


class LockFile(Frozen):
    format: int = LOCK_FORMAT
    final_tests: tuple[LockedTest, ...] = ()


def read_lock(project: Project) -> LockFile:
    path = project.root / LOCK_FILE
    if not path.exists():
        return LockFile()
    try:
        lock = LockFile.model_validate_json(read_text(path))
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"]))
        raise BadInput(
            f"{path}: {where + ': ' if where else ''}{problem['msg']}. Restore the file from git "
            "or, if a newer truerate wrote it, upgrade."
        ) from None
    if lock.format > LOCK_FORMAT:
        raise BadInput(f"{path} was written by a newer truerate. Upgrade truerate to read it.")
    return lock
