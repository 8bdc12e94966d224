"""Every table, the steps from each data format to the next, and opening a project with them."""

from importlib import import_module
from pathlib import Path

from truerate.project_folder import ProjectFolder
from truerate.projects.format_1 import to_format_2
from truerate.settings import Settings
from truerate.store import Schema, Table, store_exists

_OWNERS = """traces labels judges samples audits audits.any_mode validation validation.advice
    estimates estimates.differences monitors"""

SCHEMA = Schema(
    tables={
        table.name: table
        for owner in _OWNERS.split()
        for table in vars(import_module(f"truerate.{owner}.tables")).values()
        if isinstance(table, Table)
    },
    migrations=(to_format_2,),
)


def open_project(root: str | Path) -> ProjectFolder:
    return ProjectFolder(root, SCHEMA)


def is_project(folder: Path) -> bool:
    unread = ProjectFolder(folder, SCHEMA, Settings())
    return unread.settings_path.exists() or store_exists(unread.data_dir)


def project_root(folder: str | Path) -> Path:
    """Where there is a store, a mistake in the settings waits, so that a monitor can report it."""
    unread = ProjectFolder(folder, SCHEMA, Settings())
    return unread.root if store_exists(unread.data_dir) else open_project(folder).root
