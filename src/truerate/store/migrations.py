"""The format of the data folder, and the steps that bring an older one up to date."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from truerate import sql
from truerate.errors import BadInput
from truerate.files import move_into_place, read_text, write_text
from truerate.store.format_1_queue import keep_queue_places
from truerate.store.format_1_turns import mark_turns
from truerate.store.table import Table
from truerate.store.tables import TABLES
from truerate.store.views import parquet_files

if TYPE_CHECKING:
    from truerate.store.store import Store

FORMAT_FILE = "truerate.format"


def _to_format_2(store: "Store") -> None:
    """Its new columns take their defaults."""
    keep_queue_places(store)
    mark_turns(store)
    left_out = dict(store.tuples(sql.query("conflicts_left_out")))
    counts = "coalesce(map($ids::VARCHAR[], $counts::BIGINT[])[final_test_id], 0)"
    store.rewrite(
        TABLES["final_tests"],
        f"* REPLACE ({counts} AS conflicts_left_out)",
        "conflicts_left_out IS NULL",
        ids=list(left_out),
        counts=list(left_out.values()),
    )
    overridden = (
        "final_test_id IN (SELECT final_test_id FROM {final_tests} WHERE below_minimum_allowed)"
    )
    allowed = f"* REPLACE (coalesce({overridden}, false) AS below_minimum_allowed)"
    store.rewrite(TABLES["estimates"], allowed, overridden)


# Step N takes format N to N + 1, most often with Store.rewrite. A crash repeats the step, so it
# must be safe to run twice. By then every table has today's columns, a new one with its default.
MIGRATIONS: list[Callable[["Store"], None]] = [_to_format_2]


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
    for table in TABLES.values():
        _add_new_columns(store, table)
    if found is None:
        write_text(store.folder / FORMAT_FILE, f"{current_format()}\n")
        return
    for reached, step in enumerate(MIGRATIONS[found - 1 :], start=found + 1):
        step(store)
        write_text(store.folder / FORMAT_FILE, f"{reached}\n")


def _add_new_columns(store: "Store", table: Table[Any]) -> None:
    for file in store.files(table):
        rows = parquet_files([file])
        held = {row[0] for row in store.tuples(f"DESCRIBE FROM {rows}")}
        new = {name: table.row.model_fields[name].default for name in table.columns.keys() - held}
        if new:
            columns = ", ".join(
                f'${name}::{kind} AS "{name}"' if name in new else f'"{name}"'
                for name, kind in table.columns.items()
            )
            with store.scratch() as scratch:
                store.copy_to(scratch / "rows", f"SELECT {columns} FROM {rows}", **new)
                move_into_place(scratch / "rows", file)
