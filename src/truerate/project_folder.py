"""A user's project folder: its settings and its store."""

import os
from collections.abc import Mapping
from functools import cached_property, lru_cache
from pathlib import Path

from truerate.errors import BadInput
from truerate.settings import SETTINGS_FILE, JudgeSettings, Settings, read_settings
from truerate.steps import step
from truerate.store import Schema, Store


class ProjectFolder:
    """The settings are read once, so that one run never sees two states of the file.

    It holds no connection, so it is safe to hand to a task.
    """

    def __init__(self, root: str | Path, schema: Schema, settings: Settings | None = None) -> None:
        self.root, self.schema, self._opened = Path(root).resolve(), schema, False
        self.settings_path = self.root / SETTINGS_FILE
        if settings is None and not self.settings_path.exists():
            raise BadInput(
                f"There is no {SETTINGS_FILE} in {self.root}. Give --project DIR.",
                step("init", mode="ID", definition="TEXT", model="MODEL").to(
                    "start a project here"
                ),
            )
        self.settings = settings or read_settings(self.settings_path)

    def reloaded(self) -> "ProjectFolder":
        return ProjectFolder(self.root, self.schema)

    @cached_property
    def data_dir(self) -> Path:
        return (self.root / (os.environ.get("TRUERATE_DATA_DIR") or "data")).resolve()

    @property
    def cache_dir(self) -> Path:
        return self.data_dir / "cache"

    @property
    def store(self) -> Store:
        store = _store_at(self.data_dir, self.schema, self.seed)
        if not self._opened:
            self._opened = bool(store.open())
        return store

    @property
    def seed(self) -> int:
        return self.settings.project.seed

    @property
    def system_is_judged(self) -> bool:
        """If no judge sees it, traces that differ only in their system prompt are copies."""
        judges = self.settings.judges.values()
        return any("system" in (*one.inputs, *one.slots.values()) for one in judges)

    def judge(self, name: str) -> JudgeSettings:
        return self.settings.judges[self.judge_name(name)]

    def definition(self, mode: str) -> str:
        return self.settings.modes[self.mode_name(mode)].definition

    def judge_name(self, name: str | None) -> str:
        """The name, checked. With none given, the project's only judge."""
        return choose_name("judge", name, self.settings.judges)

    def mode_name(self, name: str | None) -> str:
        """The name, checked. With none given, the project's only failure mode."""
        return choose_name("failure mode", name, self.settings.modes)


# Prefect's threads keep a task's arguments until Python exits, and freeing a DuckDB connection
# there aborts the process. So connections belong to this module.
_store_at = lru_cache(maxsize=8)(Store)


def choose_name(kind: str, name: str | None, known: Mapping[str, object]) -> str:
    if name is None and len(known) == 1:
        return next(iter(known))
    if name is not None and name in known:
        return name
    problem = f"Name a {kind}." if name is None else f"There is no {kind} named {name!r}."
    if not known:
        raise BadInput(
            f"{problem} {SETTINGS_FILE} has none yet.",
            step("init", mode="ID", definition="TEXT", model="MODEL").to("add one"),
        )
    raise BadInput(f"{problem} {SETTINGS_FILE} has: {', '.join(known)}")
