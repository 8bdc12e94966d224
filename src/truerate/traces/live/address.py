"""An address such as phoenix://PROJECT?since=7d."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple
from urllib.parse import unquote

from truerate.errors import BadInput
from truerate.settings import parse_duration
from truerate.traces.readers.times import naive_utc

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Platform(NamedTuple):
    title: str
    # The variables that the tool's own client reads.
    server_variable: str
    key_variables: str
    container: str = "project"


# Each key is a scheme, an extra and a module of this package.
PLATFORMS = {
    "phoenix": Platform("Phoenix", "PHOENIX_ENDPOINT", "PHOENIX_API_KEY"),
    "mlflow": Platform(
        "MLflow",
        "MLFLOW_TRACKING_URI",
        "MLFLOW_TRACKING_TOKEN, or MLFLOW_TRACKING_USERNAME and MLFLOW_TRACKING_PASSWORD",
        "experiment",
    ),
    "langfuse": Platform(
        "Langfuse", "LANGFUSE_BASE_URL", "LANGFUSE_PUBLIC_KEY and LANGFUSE_SECRET_KEY"
    ),
    "langsmith": Platform(
        "LangSmith",
        "LANGSMITH_ENDPOINT",
        "LANGSMITH_API_KEY (and LANGSMITH_WORKSPACE_ID, if the key has several workspaces)",
    ),
}


class Period(NamedTuple):
    """From `start` up to but not including `end`, both in UTC."""

    start: datetime
    end: datetime


@dataclass(frozen=True)
class Address:
    scheme: str
    project: str
    period: Period


def is_live(source: str) -> bool:
    scheme, separator, _ = source.partition("://")
    return bool(separator) and scheme.lower() in PLATFORMS


def parse_address(source: str) -> Address:
    """No error repeats the address, in case a key was typed into it."""
    scheme, _, rest = source.partition("://")
    scheme, (name, _, query) = scheme.lower(), rest.partition("?")
    platform = PLATFORMS[scheme]
    name = unquote(name.rstrip("/"))
    options = {key: value for key, _, value in (one.partition("=") for one in query.split("&"))}
    names_a_server = re.match(r"[^/]*:[^/]*@|https?://", name)
    if not name or names_a_server or options.keys() - {"since", "until", ""}:
        raise BadInput(
            f"Write the address as {scheme}://{platform.container.upper()}, with at most "
            f"?since=...&until=... after it. The server goes in {platform.server_variable}, and "
            f"the key in {platform.key_variables}."
        )
    now = datetime.now(UTC)
    start = _moment("since", options["since"], now) if "since" in options else _EPOCH
    end = _moment("until", options["until"], now) if "until" in options else now
    return Address(scheme, name, Period(start, end))


def address_within(source: str, start: datetime, end: datetime) -> str:
    """The address of those of the source's traces that began between two times."""
    period = parse_address(source).period
    start, end = max(period.start, _in_utc(start)), min(period.end, _in_utc(end))
    return f"{source.partition('?')[0]}?since={start.isoformat()}&until={end.isoformat()}"


def _moment(option: str, text: str, now: datetime) -> datetime:
    with suppress(ValueError):
        return now - parse_duration(text)
    with suppress(ValueError):
        return _in_utc(datetime.fromisoformat(unquote(text)))
    raise BadInput(
        f"`{option}` in the address takes a date such as 2027-01-31, a time such as "
        "2027-01-31T09:00Z, or how long ago, such as 12h or 7d."
    )


def _in_utc(time: datetime) -> datetime:
    return naive_utc(time).replace(tzinfo=UTC)
