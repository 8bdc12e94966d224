"""OpenTelemetry's JSON, as a collector's file exporter or a tracing backend writes it."""

import base64
from collections.abc import Iterator
from typing import Any

from truerate.traces.platforms.attributes import flattened, step_of_span
from truerate.traces.platforms.base import Format, Step, tables
from truerate.traces.platforms.span_events import attributes_of_events
from truerate.traces.readers.field_names import Record

_BATCHES = ("resourceSpans", "resource_spans", "batches")
_SCOPES = ("scopeSpans", "scope_spans", "instrumentationLibrarySpans")


def _steps(row: Record) -> Iterator[Step]:
    for batch in _under_any(row, _BATCHES):
        resource = _attributes(batch.get("resource", {}).get("attributes"))
        release = {"release": resource.get("service.version")}
        for scope in _under_any(batch, _SCOPES):
            for span in scope.get("spans", ()):
                step = Step(
                    _hex(span.get("traceId") or span["trace_id"]),
                    _hex(span.get("spanId") or span.get("span_id")),
                    _hex(span.get("parentSpanId") or span.get("parent_span_id")),
                    name=span.get("name"),
                    start=span.get("startTimeUnixNano") or span.get("start_time_unix_nano"),
                    fields={"service": resource.get("service.name"), **release},
                )
                in_events = attributes_of_events(
                    (event.get("name"), _attributes(event.get("attributes")))
                    for event in span.get("events") or ()
                )
                yield step_of_span(step, flattened(in_events | _attributes(span.get("attributes"))))


def _under_any(row: Record, keys: tuple[str, ...]) -> list[Record]:
    return [item for key in keys for item in tables(row.get(key))]


def _hex(span_id: str | None) -> str | None:
    """The specification asks for hex, and protobuf's own JSON writer gives base64."""
    return base64.b64decode(span_id).hex() if span_id and span_id.endswith("=") else span_id


def _attributes(pairs: Any) -> Record:
    if isinstance(pairs, dict):
        return pairs
    return {pair["key"]: _value(pair.get("value") or {}) for pair in pairs or ()}


def _value(typed: Record) -> Any:
    if not typed:
        return None
    kind, value = next(iter(typed.items()))
    if kind in ("arrayValue", "array_value"):
        return [_value(item) for item in value.get("values", ())]
    if kind in ("kvlistValue", "kvlist_value"):
        return _attributes(value.get("values"))
    return value


SPANS = Format(
    "OpenTelemetry",
    lambda row: any(key in batch for batch in _under_any(row, _BATCHES) for key in _SCOPES),
    steps=_steps,
)
