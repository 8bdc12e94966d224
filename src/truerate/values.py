"""The few values that every layer shares."""

import hashlib
import math
import re
from datetime import UTC, datetime
from enum import StrEnum

import orjson
from pydantic import BaseModel, ConfigDict

# 1,250 is left out: it is as likely to be a thousand and more.
_DECIMAL_COMMA = re.compile(r"\s*(?![-+]?[1-9]\d{0,2},\d{3}\s*$)[-+]?\d+,\d+\s*")


class Frozen(BaseModel):
    # Building a schema on first use keeps commands from paying for models they never touch.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class PassFail(StrEnum):
    """What a label or a verdict says of one trace and one failure mode."""

    PASS = "pass"
    FAIL = "fail"


class CutOff(Frozen):
    """Turns a score into a verdict. A score that equals the cut-off passes."""

    value: float
    fails_below: bool

    @classmethod
    def of(cls, fail_below: float | None, fail_above: float | None) -> "CutOff | None":
        value = fail_above if fail_below is None else fail_below
        return None if value is None else cls(value=value, fails_below=fail_below is not None)

    def verdict(self, score: float) -> PassFail:
        fails = score < self.value if self.fails_below else score > self.value
        return PassFail.FAIL if fails else PassFail.PASS

    @property
    def setting(self) -> str:
        return "fail_below" if self.fails_below else "fail_above"

    def __str__(self) -> str:
        return f"{self.setting} = {self.value:.12g}"


def as_score(value: object) -> float | None:
    """A finite number, also when it is written as text.

    >>> as_score("0"), as_score(4), as_score("nan"), as_score("good"), as_score(None)
    (0.0, 4.0, None, None, None)
    >>> as_score("0,125"), as_score("-3,5"), as_score("1,250"), as_score("1,2,3")
    (0.125, -3.5, None, None)
    """
    if isinstance(value, str) and "," in value and _DECIMAL_COMMA.fullmatch(value):
        value = value.replace(",", ".")
    try:
        score = float(value)  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError):
        return None
    return score if math.isfinite(score) else None


def digest(*parts: object) -> str:
    """A stable name for JSON-like values. Stored ids depend on it, so it never changes."""
    return hashlib.sha256(orjson.dumps(parts, option=orjson.OPT_SORT_KEYS)).hexdigest()[:24]


def now() -> datetime:
    """UTC with no zone attached, as every table holds it."""
    return datetime.now(UTC).replace(tzinfo=None)
