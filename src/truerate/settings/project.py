"""The whole of truerate.toml."""

from typing import Annotated, Self

from pydantic import Field, StringConstraints, model_validator

from truerate.settings.fields import FieldMapping
from truerate.settings.judge import JudgeSettings
from truerate.settings.monitors import Id, MonitorSettings, OnSaveSettings
from truerate.values import Frozen


class ProjectSettings(Frozen):
    user_word: str = Field(default="user", min_length=1)
    seed: int = 0
    # Regular expressions. What they match is replaced before a trace is stored or sent.
    redact: tuple[str, ...] = ()
    # For judging from a checkout with no data folder. It puts those traces' text in git.
    examples_in_git: bool = False
    # The share of traces that a second reviewer reads. Unset, it depends on whether any is invited.
    overlap: float | None = Field(default=None, ge=0, le=1)
    lease_minutes: float = Field(default=10, gt=0, le=7 * 24 * 60)
    dask_scheduler: str | None = None


class ModeSettings(Frozen):
    definition: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Settings(Frozen):
    monitors: dict[Id, MonitorSettings] = Field(default_factory=dict)
    on_save: OnSaveSettings = Field(default_factory=OnSaveSettings)
    project: ProjectSettings = Field(default_factory=ProjectSettings)
    fields: FieldMapping = Field(default_factory=FieldMapping)
    modes: dict[Id, ModeSettings] = Field(default_factory=dict)
    judges: dict[Id, JudgeSettings] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _judges_name_a_mode(self) -> Self:
        for name, judge in self.judges.items():
            if judge.mode not in self.modes:
                raise ValueError(f"judges.{name}.mode: there is no [modes.{judge.mode}] table")
        for name, monitor in self.monitors.items():
            for named in (*monitor.judges, *monitor.limits):
                if named not in self.judges:
                    raise ValueError(f"monitors.{name}: there is no [judges.{named}] table")
        return self
