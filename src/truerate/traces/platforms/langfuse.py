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
    if "tool_calls" in fields:  # Exports hold each call as JSON in a string.
        fields["tool_calls"] = [decoded(call) for call in decoded(fields["tool_calls"]) or ()]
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


def _trace_steps(row: Record) -> list[Step]:
    named = _named(row)
    root = _step(row, named["id"])
    return [root, *(_step(one, root.id, root.id) for one in tables(named.get("observations")))]


def _plain_trace(row: Record) -> Record:
    root, *inner = _trace_steps(row)
    return trace_of_steps([root, *inner]) or {"id": root.id, "input": None, SCORES: root.scores}


def _observation(row: Record) -> Iterator[Step]:
    named = _named(row)
    trace_id = named["traceid"]
    # The trace's own row, if another file has one, lies above its outermost observation.
    yield _step(row, trace_id, None if named.get("id") == trace_id else trace_id)


def _is_observation(row: Record) -> bool:
    names = _named(row).keys()
    is_placed = "parentobservationid" in names or "projectid" in names
    return is_placed and {"traceid", "starttime", "type"} <= names


def _is_download(row: Record) -> bool:
    if "id" in row or "observations" not in row:
        return False
    return _is_trace(table(row.get("trace"))) or any(
        map(_is_observation, tables(row["observations"]))
    )


def _download_steps(row: Record) -> list[Step]:
    """The Download button saves observations beside their trace or, lately, beside its scores."""
    steps = _trace_steps(trace) if (trace := table(row.get("trace"))) else []
    steps += [step for one in tables(row["observations"]) for step in _observation(one)]
    of_trace = {step.trace_id: step for step in steps}
    for score in map(_named, tables(row.get("scores"))):
        if step := of_trace.get(_scored_trace(score)):
            step.scores += _scores(score)
    return steps


def _scores(score: Record) -> list[Score]:
    if "name" not in score:
        return []
    # Before version 3 of the API, a categorical score's `value` is 0 whatever was chosen.
    value = score.get("stringvalue") or score.get("value")
    time = score.get("updatedat") or score.get("timestamp")
    found = Score(score["name"], value, score.get("comment"), score.get("authoruserid"), time)
    if score.get("source") == "ANNOTATION":
        return [found]
    if score.get("datatype") == "BOOLEAN":
        found = found._replace(value=score.get("value"), label=score.get("stringvalue"))
    return [found._replace(by_judge=True)]


def _scored_trace(score: Record) -> Any:
    subject = _named(table(score.get("subject")))
    trace_id = subject.get("id") if subject.get("kind") == "trace" else subject.get("traceid")
    session = subject.get("id") if subject.get("kind") == "session" else score.get("sessionid")
    # A session's score does not say which trace failed, so it counts as a label with no trace.
    return trace_id or score.get("traceid") or (session and f"session {session}")


def _plain_score(row: Record) -> Record | None:
    score = _named(row)
    trace_id, scores = _scored_trace(score), _scores(score)
    return {"trace_id": trace_id, SCORES: scores} if trace_id and scores else None


def _is_score(row: Record) -> bool:
    named = _named(row)
    return (
        named.get("source") in ("ANNOTATION", "API", "EVAL")
        and "name" in named
        and ("value" in named or "stringvalue" in named)
    )


OBSERVATIONS = Format("Langfuse observations", _is_observation, steps=_observation)
TRACE_EXPORT = Format("Langfuse traces", _is_trace, _plain_trace, _trace_steps, joins=OBSERVATIONS)
DOWNLOAD = Format("Langfuse download", _is_download, steps=_download_steps, joins=OBSERVATIONS)
SCORE_ROWS = Format("Langfuse scores", _is_score, _plain_score, is_scores=True)
MANIFEST = Format(
    "Langfuse manifest",
    lambda row: {"projectId", "exportSource", "files"} <= row.keys(),
    is_data=False,
)
