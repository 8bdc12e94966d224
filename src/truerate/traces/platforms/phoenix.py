"""Phoenix's spans and annotations, from its API or as a saved data frame."""

from collections.abc import Iterator

from truerate.traces.platforms.attributes import flattened, step_of_span
from truerate.traces.platforms.base import Format, Score, Step, table, tables
from truerate.traces.readers.field_names import Record, id_text
from truerate.traces.readers.layout import SCORES

_OWN = (
    *("attributes", "context", "annotat", "result", "events", "status", "parent_id", "start_time"),
    *("end_time", "span_kind", "input", "output", "llm", "retrieval", "metadata"),
)


def _context(row: Record, name: str) -> str | None:
    found = row.get(f"context.{name}") or table(row.get("context")).get(name)
    return _id(found)


def _id(value: object) -> str | None:
    return (id_text(value) or "").removeprefix("0x") or None


def _steps(row: Record) -> Iterator[Step]:
    columns = {key.removeprefix("attributes."): row[key] for key in row if key != "attributes"}
    step = Step(
        _context(row, "trace_id"),
        _context(row, "span_id"),
        _id(row.get("parent_id")),
        name=row.get("name"),
        start=row.get("start_time"),
        fields={key: row[key] for key in row if "." not in key and not key.startswith(_OWN)},
        scores=[score for one in (row, *tables(row.get("annotations"))) for score in _scores(one)],
    )
    flat = flattened(columns | table(row.get("attributes")))
    yield step_of_span(step, flat, row.get("span_kind"))


def _scores(row: Record) -> list[Score]:
    if not row.get("annotator_kind"):
        return []
    result = row | {key.removeprefix("result."): row[key] for key in row} | table(row.get("result"))
    value = result.get("label") or result.get("score")
    name, time = row.get("annotation_name") or row["name"], row.get("updated_at")
    found = Score(name, value, result.get("explanation"), row.get("user_id"), time)
    if row["annotator_kind"] == "HUMAN":
        return [found]
    return [found._replace(value=result.get("score"), by_judge=True, label=result.get("label"))]


def _plain_annotation(row: Record) -> Record | None:
    scores = _scores(row)
    target = _id(row.get("trace_id") or row.get("span_id")) or _context(row, "span_id")
    return {"trace_id": target, SCORES: scores} if scores else None


SPANS = Format(
    "Phoenix spans",
    lambda row: bool(_context(row, "trace_id")) and "start_time" in row,
    steps=_steps,
)
ANNOTATIONS = Format(
    "Phoenix annotations", lambda row: "annotator_kind" in row, _plain_annotation, is_scores=True
)
