"""From a platform's address to a scratch file that holds all of its traces."""

import importlib
import json
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from truerate.errors import BadInput
from truerate.traces.faults import Faults
from truerate.traces.live.address import Address, address_within, parse_address
from truerate.traces.live.rows import Fetched
from truerate.traces.readers.files.json_files import JsonLines


@dataclass(frozen=True)
class FetchedRows(JsonLines):
    """A fault is reported by its trace's id, since the user never sees this file."""

    kind = "live"
    trace_ids: Sequence[str]

    def where(self, place: int) -> str:
        return f"{self.name}, trace {self.trace_ids[place - 1]}"


def fetch(source: str, scratch: Path, faults: Faults) -> FetchedRows:
    """Servers give their newest traces first, so a fair sample can only be drawn from all."""
    trace_ids = []
    with tempfile.NamedTemporaryFile("w", dir=scratch, delete=False) as file:
        for trace_id, row in _rows(parse_address(source), scratch):
            trace_ids.append(trace_id)
            file.write(f"{json.dumps(row)}\n")
    return FetchedRows(Path(file.name), source, faults, trace_ids)


def check_connection(source: str, scratch: Path) -> None:
    """Finds a wrong key, project or server by asking for the last second's traces."""
    now = datetime.now(UTC)
    fetch(address_within(source, now - timedelta(seconds=1), now), scratch, Faults())


def _rows(address: Address, scratch: Path) -> Iterator[Fetched]:
    if address.period.start >= address.period.end:
        return
    try:
        module = importlib.import_module(f"truerate.traces.live.{address.scheme}")
    except ImportError as error:
        raise BadInput(
            f"Reading {address.scheme}:// needs the platform's own client. Install it with: "
            f"pip install 'truerate[{address.scheme}]'",
            excerpt=str(error),
        ) from None
    yield from module.rows(address, scratch)
