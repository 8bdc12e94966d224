"""Waiting out a platform's rate limits, and wording what cannot be waited out."""

import re
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import httpx

from truerate.errors import BadInput, Incomplete, TruerateError
from truerate.traces.live.address import PLATFORMS, Address
from truerate.watching import watcher

RETRIES = 3
RATE_LIMIT_WAITS = 8
_LONGEST_WAIT = 300
_TIMEOUT = httpx.Timeout(120, connect=10)
_MOST_NAMED = 40


class PatientClient(httpx.Client):
    """Repeats a single request, so that a rate limit on page 90 does not lose 89 pages."""

    def __init__(self, **options: Any) -> None:
        super().__init__(timeout=_TIMEOUT, **options)

    def send(self, request: httpx.Request, **options: Any) -> httpx.Response:
        failures = waits = 0
        while True:
            try:
                return super().send(request, **options).raise_for_status()
            except (httpx.TransportError, httpx.HTTPStatusError) as error:
                status = _status(error)
                if status == 429 and isinstance(error, httpx.HTTPStatusError):
                    asked = error.response.headers.get("Retry-After", "")
                    wait = float(asked) if re.fullmatch(r"\d+(\.\d+)?", asked) else 2.0**waits
                    waits += 1
                    if waits > RATE_LIMIT_WAITS or wait > _LONGEST_WAIT:
                        raise
                    watcher().note(f"Waiting {wait:.0f} s for the server's rate limit.")
                elif (status is None or status >= 500) and failures < RETRIES:
                    wait = 2.0**failures / 2
                    failures += 1
                else:
                    raise
            time.sleep(wait)


def no_such_project(address: Address, server: str, present: Iterable[str] = ()) -> BadInput:
    platform, names = PLATFORMS[address.scheme], ", ".join(sorted(present)[:_MOST_NAMED])
    return BadInput(
        f"{_named(address, server)} has no {platform.container} {address.project!r} that this key "
        f"can read. Check the name, and {platform.server_variable}.",
        excerpt=f"It has: {names}" if names else None,
    )


@contextmanager
def failures_worded(address: Address, server: str) -> Iterator[None]:
    """A client's own message is never shown: it can hold the key, or a trace's text."""
    try:
        yield
    except TruerateError:
        raise
    except Exception as error:  # The clients share no base class, and leak their parsers' errors.
        raise _worded(address, server, error) from None


def _worded(address: Address, server: str, error: Exception) -> TruerateError:
    platform, named = PLATFORMS[address.scheme], _named(address, server)
    causes = list(_causes(error))
    status = next(filter(None, map(_status, causes)), None)
    again = "Nothing was stored."
    if status in (401, 403):
        return BadInput(f"{named} refused the key (HTTP {status}). Check {platform.key_variables}.")
    if status == 429:
        return Incomplete(f"{named} is still at its rate limit. {again} Run it again later.")
    if status and status >= 500:
        return Incomplete(f"{named} failed (HTTP {status}). {again} Run it again later.")
    # requests' errors are OSErrors, and so are those of sockets beneath any client.
    broken = next((one for one in causes if isinstance(one, OSError | httpx.TransportError)), None)
    if not status and broken and not isinstance(broken, ValueError):
        return Incomplete(
            f"Cannot reach {named} ({type(broken).__name__}). {again} Check "
            f"{platform.server_variable} and that the server is up, then run it again."
        )
    why = f"HTTP {status}" if status else type(error).__name__
    return BadInput(
        f"{named} did not answer as its client expects ({why}). {again} Check that "
        f"{platform.server_variable} is the server's own address, and that it is up to date."
    )


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__


def _status(error: BaseException) -> int | None:
    holder = getattr(error, "response", None)
    return getattr(error if holder is None else holder, "status_code", None)


def _named(address: Address, server: str) -> str:
    without_keys = re.sub(r"[?#].*", "", re.sub(r"^(\w[\w+]*://)?.*@", r"\1", server))
    return f"{PLATFORMS[address.scheme].title} at {without_keys.rstrip('/')}"
