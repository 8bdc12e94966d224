"""Reading truerate.lock. `validation` writes it, and defines the whole of an entry."""

from typing import Generic, TypeVar

from pydantic import BaseModel, ValidationError

from truerate.errors import BadInput
from truerate.files import read_text
from truerate.project_folder import ProjectFolder
from truerate.values import Frozen

LOCK_FILE = "truerate.lock"
LOCK_FORMAT = 2
Entry = TypeVar("Entry", bound=BaseModel)


class LockFile(Frozen, Generic[Entry]):
    format: int = LOCK_FORMAT
    final_tests: tuple[Entry, ...] = ()


class _Test(BaseModel, defer_build=True):
    final_test_id: str
    judge: str
    mode: str
    fingerprint: str


class LockEntry(BaseModel, defer_build=True):
    """The part of an entry that dealing labels and rebuilding a version need."""

    test: _Test
    parts: dict[str, str]
    used: dict[str, str] | None = None
    lost: bool = False


def read_lock(project: ProjectFolder, model: type[LockFile[Entry]]) -> tuple[Entry, ...]:
    path = project.root / LOCK_FILE
    if not path.exists():
        return ()
    try:
        lock = model.model_validate_json(read_text(path))
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"]))
        raise BadInput(
            f"{path}: {where + ': ' if where else ''}{problem['msg']}. Restore the file from git "
            "or, if a newer truerate wrote it, upgrade."
        ) from None
    if lock.format > LOCK_FORMAT:
        raise BadInput(f"{path} was written by a newer truerate. Upgrade truerate to read it.")
    return lock.final_tests
