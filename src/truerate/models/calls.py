"""The values of one call to a model, whichever way it is reached."""

import os
import re
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from pathlib import Path
from typing import Any, Protocol

from truerate.models.catalogue import Price


class NoVerdict(StrEnum):
    UNREADABLE = "unreadable"
    CUT_OFF = "cut_off"
    TOO_LONG = "too_long"
    CUT_IN_LOG = "cut_in_log"
    REFUSED = "refused"
    PROVIDER_ERROR = "provider_error"
    # A recorded judge left no value.
    MISSING = "missing"


@dataclass(frozen=True, slots=True)
class Endpoint:
    """Who is asked, and how: all of a request but its text."""

    # It is pickled, so it must be importable.
    transport: Callable[["Endpoint"], "Sender"]
    model: str
    api_base: str | None = None
    command: str | None = None
    params: dict[str, Any] = field(default_factory=dict)
    schema: dict[str, Any] | None = None
    timeout: float = 120.0
    cwd: Path | None = None
    price: Price | None = None

    def connect(self) -> "Sender":
        return self.transport(self)


@dataclass(frozen=True, slots=True)
class Request:
    # The same in every request of a run, so that a provider can cache it.
    prefix: str = field(repr=False)
    rest: str = field(repr=False)

    @property
    def text(self) -> str:
        return self.prefix + self.rest


@dataclass(frozen=True, slots=True)
class Token:
    text: str
    logprob: float
    others: dict[str, float]


@dataclass(frozen=True, slots=True)
class Reply:
    """An answer that asking again would not mend. `stop` says why it can hold no verdict."""

    text: str
    stop: NoVerdict | None = None
    model: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None
    tokens: tuple[Token, ...] = ()

    @property
    def is_empty(self) -> bool:
        """Nothing, and no reason for it. An endpoint in trouble can answer every call so."""
        return not self.stop and not self.text.strip()


class FaultKind(Enum):
    # A timeout, a 5xx, a dropped connection: worth another try.
    TEMPORARY = auto()
    RATE_LIMIT = auto()
    # Such as a 400 or a 403, which may be about this one trace or about every request.
    REJECTED = auto()
    # More than the account may send at once, though the model could read it.
    OVER_ALLOWANCE = auto()
    # A bad key or spent credit: no call can work.
    FATAL = auto()


@dataclass(frozen=True, slots=True)
class Fault:
    kind: FaultKind
    # In our own words, so it is safe in a log.
    cause: str
    # The provider's words, which may quote a trace.
    detail: str = ""
    retry_after: float | None = None
    # What it would mean for a trace, if other calls still work.
    reason: NoVerdict | None = None
    # The model did its work, so the call may be charged for.
    is_charged: bool = False

    def may_fit_in_parts(self, traces: int) -> bool:
        return traces > 1 and (self.reason is not None or self.kind is FaultKind.OVER_ALLOWANCE)


Outcome = Reply | Fault


class Sender(Protocol):
    async def send(self, request: Request) -> Outcome:
        """One attempt, with no retry."""

    async def aclose(self) -> None: ...


# Has a cluster run `by_cluster.send_chunk`.
Cluster = Callable[[Endpoint, list[Request]], Future[list[Outcome]]]


@dataclass(frozen=True, slots=True)
class CallOptions:
    """How to run the calls. None of it is part of a judge version."""

    cache_dir: Path
    api_base: str | None = None
    concurrency: int = 16
    timeout: float = 120.0
    max_cost: float | None = None
    max_calls: int | None = None
    # Whose limits the calls count against.
    budget_id: str | None = None
    # Replies are reused only under the same salt.
    cache_salt: str = ""
    # When set, a reply from any other reported model is refused.
    expect_models: frozenset[str] = frozenset()
    cwd: Path | None = None
    # Connects to a cluster, the first time that a call must be made.
    cluster: Callable[[], Cluster] | None = None
    # The judge's id, for the steps that errors name.
    judge: str | None = None


_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL", re.IGNORECASE)
_SECRET_SHAPE = re.compile(
    r"\bsk-[\w*.-]{6,}|(?<=Bearer )\S+|(?<=key=)[^&\s]+|(?<=://)[^/\s]+(?=@)"
)


def storable(text: str) -> str:
    """JSON can spell half an emoji, which no UTF-8 file can hold."""
    return text.encode(errors="replace").decode()


def without_secrets(text: str) -> str:
    """An error's text, fit to show and store. Providers echo keys, and programs print them."""
    for name, value in os.environ.items():
        if len(value) >= 8 and _SECRET_NAME.search(name):
            text = text.replace(value, "[hidden]")
    return storable(_SECRET_SHAPE.sub("[hidden]", text)[:2000])
