"""The format of the data folder, and the steps that bring an older one up to date."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from truerate.errors import BadInput
from truerate.files import read_text, write_text

if TYPE_CHECKING:
    from truerate.store.store import Store

FORMAT_FILE = "truerate.format"

# Step N takes format N to N + 1, most often with Store.rewrite. A crash repeats the step, so it
# must be safe to run twice. A new table needs no step.
MIGRATIONS: list[Callable[["Store"], None]] = []


def current_format() -> int:
    return len(MIGRATIONS) + 1


def stored_format(store: "Store") -> int | None:
    path = store.folder / FORMAT_FILE
    if not path.exists():
        return None
    text = read_text(path).strip()
    if not text.isdecimal() or int(text) < 1:
        raise BadInput(f"{path} should hold a format number. Restore it from a backup.")
    if int(text) > current_format():
        raise BadInput(
            f"{store.folder} is in format {text}, written by a newer truerate; this one reads up "
            f"to format {current_format()}. Nothing was changed. Upgrade truerate to open it."
        )
    return int(text)


def migrate(store: "Store") -> None:
    found = stored_format(store)
    if found is None:
        write_text(store.folder / FORMAT_FILE, f"{current_format()}\n")
        return
    for reached, step in enumerate(MIGRATIONS[found - 1 :], start=found + 1):
        step(store)
        write_text(store.folder / FORMAT_FILE, f"{reached}\n")
