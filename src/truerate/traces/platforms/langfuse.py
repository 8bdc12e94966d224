"""Langfuse's traces, observations and scores. The API writes camelCase; exports, snake_case."""

from collections.abc import Iterator
from typing import Any

from truerate.traces.platforms.base import Format, Score, Step, StepKind, decoded, table, tables
from truerate.traces.platforms.steps import trace_of_steps
from truerate.traces.readers.field_names import Record, plain_name
from truerate.traces.readers.layout import SCORES

_KINDS: dict[str, StepKind] = {"GENERATION": "llm", "TOOL": "tool", "RETRIEVER": "retrieval"}
_TRACE_MARKS = frozenset(("observations", "htmlpath", "bookmarked"))
_READ = frozenset(
    ("id", "traceid", "parentobservationid", "timestamp", "starttime", "sessionid")
) | {"input", "output", "observations", "scores"}


def _named(row: Record) -> Record:
    return {plain_name(key): value for key, value in row.items()}


def _is_trace(row: Record) -> bool:
    named = _named(row)
    scored = any("source" in score for score in tables(named.get("scores")))
    is_stored = {"projectid", "sessionid", "release"} <= named.keys()
    marked = scored or is_stored or not _TRACE_MARKS.isdisjoint(named)
    return marked and {"id", "timestamp"} <= named.keys()


def _step(row: Record, trace_id: Any, parent: Any = None) -> Step:
    named = _named(row)
    fields = {key: value for key, value in row.items() if plain_name(key) not in _READ}
    return Step(
        trace_id,
        named.get("id"),
        named.get("parentobservationid") or parent,
        _KINDS.get(str(named.get("type")), "other"),
        named.get("name"),
        named.get("starttime") or named.get("timestamp"),
        decoded(named.get("input")),
        decoded(named.get("output")),
        group=named.get("sessionid"),
        fields=fields | {"metadata": decoded(named.get("metadata"))},
        scores=[score for one in tables(named.get("scores")) for score in _scores(_named(one))],
    )


def _plain_trace(row: Record) -> Record:
    named = _named(row)
    root = _step(row, named["id"])
    inner = [_step(one, root.id, root.id) for one in tables(named.get("observations"))]
    return trace_of_steps([root, *inner]) or {"id": root.id, "input": None, SCORES: root.scores}


def _observation(row: Record) -> Iterator[Step]:
    yield _step(row, _named(row)["traceid"])


def _scores(score: Record) -> list[Score]:
    if score.get("source") != "ANNOTATION":
        return []
    # Before version 3 of the API, a categorical score's `value` is 0 whatever was chosen.
    value = score.get("stringvalue") or score.get("value")
    time = score.get("updatedat") or score.get("timestamp")
    return [Score(score["name"], value, score.get("comment"), score.get("authoruserid"), time)]


def _plain_score(row: Record) -> Record | None:
    score = _named(row)
    subject = _named(table(score.get("subject")))
    trace_id = subject.get("id") if subject.get("kind") == "trace" else subject.get("traceid")
    trace_id, scores = trace_id or score.get("traceid"), _scores(score)
    return {"trace_id": trace_id, SCORES: scores} if trace_id and scores else None


def _is_score(row: Record) -> bool:
    named = _named(row)
    return (
        named.get("source") in ("ANNOTATION", "API", "EVAL")
        and "name" in named
        and ("value" in named or "stringvalue" in named)
    )


TRACE_EXPORT = Format("Langfuse traces", _is_trace, _plain_trace)
OBSERVATIONS = Format(
    "Langfuse observations",
    lambda row: (
        {"traceid", "starttime", "type", "parentobservationid"} <= _named(row).keys()
        or ({"traceid", "starttime", "projectid"} <= _named(row).keys() and "type" in row)
    ),
    steps=_observation,
)
SCORE_ROWS = Format("Langfuse scores", _is_score, _plain_score)
