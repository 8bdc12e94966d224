"""A user's project folder: its settings and its store."""

import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from truerate.errors import BadInput
from truerate.settings.file import SETTINGS_FILE, read_settings
from truerate.settings.judge import JudgeSettings
from truerate.store.store import Store


class Project:
    """The settings are read once, so that one run never sees two states of the file."""

    def __init__(self, root: str | Path) -> None:
        self.root = Path(root).resolve()
        self.settings_path = self.root / SETTINGS_FILE
        if not self.settings_path.exists():
            raise BadInput(
                f"There is no {SETTINGS_FILE} in {self.root}. Give --project DIR, or start a "
                'project with: truerate init --mode ID --definition "..." --model MODEL'
            )
        self.settings = read_settings(self.settings_path)

    @cached_property
    def data_dir(self) -> Path:
        return (self.root / (os.environ.get("TRUERATE_DATA_DIR") or "data")).resolve()

    @property
    def cache_dir(self) -> Path:
        return self.data_dir / "cache"

    @cached_property
    def store(self) -> Store:
        return Store(self.data_dir, self.seed)

    @property
    def seed(self) -> int:
        return self.settings.project.seed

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


def choose_name(kind: str, name: str | None, known: Mapping[str, object]) -> str:
    if name is None and len(known) == 1:
        return next(iter(known))
    if name is not None and name in known:
        return name
    problem = f"Name a {kind}." if name is None else f"There is no {kind} named {name!r}."
    if not known:
        raise BadInput(f"{problem} {SETTINGS_FILE} has none yet. Add one with: truerate init")
    raise BadInput(f"{problem} {SETTINGS_FILE} has: {', '.join(known)}")
