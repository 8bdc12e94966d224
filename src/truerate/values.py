"""The few values that every layer shares."""

import hashlib
from datetime import UTC, datetime
from enum import StrEnum

import orjson
from pydantic import BaseModel, ConfigDict


class Frozen(BaseModel):
    # Building a schema on first use keeps commands from paying for models they never touch.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class PassFail(StrEnum):
    """What a label or a verdict says of one trace and one failure mode."""

    PASS = "pass"
    FAIL = "fail"


def digest(*parts: object) -> str:
    """A stable name for JSON-like values. Stored ids depend on it, so it never changes."""
    return hashlib.sha256(orjson.dumps(parts, option=orjson.OPT_SORT_KEYS)).hexdigest()[:24]


def now() -> datetime:
    """UTC with no zone attached, as every table holds it."""
    return datetime.now(UTC).replace(tzinfo=None)
