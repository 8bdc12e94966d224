"""The tables that set up production: [monitors.ID] and [on_save]."""

import re
import shlex
from datetime import datetime, timedelta
from typing import Annotated, Self
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    StringConstraints,
    model_validator,
)

from truerate.values import Frozen

_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def parse_duration(text: object) -> timedelta:
    match = re.fullmatch(r"(\d{1,4}) ?([mhdw])", str(text).strip())
    if not match:
        raise ValueError(f"{text!r} is not a length of time such as 15m, 6h, 1d or 2w")
    return timedelta(**{_UNITS[match[2]]: int(match[1])})


def _check_cron(text: str) -> str:
    from cronsim import CronSim, CronSimError

    advice = 'write five cron fields, such as "0 6 * * *" for 06:00 each day'
    # Cron dialects disagree on where a sixth field goes.
    if len(text.split()) != 5:
        raise ValueError(advice)
    try:
        CronSim(text, datetime(2000, 1, 1))
    except CronSimError as error:
        raise ValueError(f"{str(error).lower()}: {advice}") from error
    return text


def _check_timezone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError) as error:
        raise ValueError(f"{name!r} is not a time zone such as Europe/Berlin") from error
    return name


def _check_command(command: str) -> str:
    if not shlex.split(command):
        raise ValueError("it is empty")
    return command


def _check_limit(limit: float) -> float:
    if not 0 < limit < 1:
        raise ValueError("write a share between 0 and 1, such as 0.1 for 10%")
    return limit


Duration = Annotated[timedelta, BeforeValidator(parse_duration)]
Limit = Annotated[float, AfterValidator(_check_limit)]
# Ids become file names and words of commands that people paste.
Id = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,79}$")]


class MonitorSettings(Frozen):
    """One stream of production traces, sampled on a schedule."""

    # A file, folder or glob, local or s3://, or a platform's address.
    source: str | None = Field(default=None, min_length=1)
    # A program that prints the window's traces as JSONL.
    command: Annotated[str, AfterValidator(_check_command)] | None = None
    # Only the rows that meet this are its traffic, as in "env = prod".
    where: str | None = Field(default=None, min_length=1)
    command_timeout: Duration = timedelta(minutes=30)
    schedule: Annotated[str, AfterValidator(_check_cron)] = "0 0 * * *"
    timezone: Annotated[str, AfterValidator(_check_timezone)] = "UTC"
    # Unset, each window starts where the one before it ended.
    window: Annotated[Duration, Field(gt=timedelta(0))] | None = None
    # How long before its run a window ends, which gives late traces time to arrive.
    delay: Duration = timedelta(0)
    sample: int = Field(default=200, ge=1)
    # Traces drawn each week for people to label.
    labels: int = Field(default=25, ge=0)
    # The fields to slice its traffic by.
    by: str | tuple[str, ...] = ()
    # Unset, every judge that has had a final test.
    judges: tuple[str, ...] = ()
    limit: Limit | None = None
    # A judge's own limit, in place of `limit`.
    limits: dict[str, Limit] = Field(default_factory=dict)
    # The most missed windows that a run fills in, and pays for, unasked.
    catch_up: int = Field(default=24, ge=0)
    drift_traces: int = Field(default=40, ge=0)
    export: str | None = Field(default=None, min_length=1)

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.source is None) == (self.command is None):
            raise ValueError("give either source (files) or command (a program), and not both")
        return self

    def limit_for(self, judge: str) -> float | None:
        return self.limits.get(judge, self.limit)


class OnSaveSettings(Frozen):
    """What saving a prompt or truerate.toml may start under `truerate serve`."""

    tune: bool = True
    # In US dollars, over the last 24 hours.
    daily_cost: float = Field(default=5, ge=0)
    # The cap that still holds when a model's price is unknown.
    daily_calls: int = Field(default=2000, ge=0)
