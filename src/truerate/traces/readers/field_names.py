"""The names that people give their fields, and finding a field by name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from truerate.traces.readers.files.json_values import parsed_if_json

Record = dict[str, Any]

# Each in order of preference, spelled as `plain_name` leaves it.
IDS = ("id", "traceid", "customid", "requestid", "runid", "uuid")
# In a file of labels, `id` is often the label's own.
LABELLED_IDS = ("traceid", "runid", *IDS)
CONVERSATIONS = ("messages", "conversation", "conversations", "turns", "chat", "contents")
INPUTS = (
    *("input", "inputs", "question", "prompt", "query", "userinput", "usermessage", "userquery"),
    *("request", "instruction"),
)
OUTPUTS = (
    *("output", "outputs", "actualoutput", "response", "completion", "reply", "generation"),
    *("assistantmessage", "assistantresponse", "modeloutput", "modelresponse", "modelanswer"),
    # Beside any of the above, `answer` is usually the reference.
    *("prediction", "predictedanswer", "generatedanswer", "answer", "choices"),
)
TRANSCRIPTS = ("transcript", "text")
SYSTEMS = ("systemprompt", "system", "instructions")
CONTEXTS = (
    *("retrievedcontext", "retrievedcontexts", "retrievalcontext", "context", "contexts"),
    *("retrieveddocuments", "documents"),
)
TOOL_CALLS = ("toolcalls", "toolscalled")
STEPS = ("steps",)
GROUPS = (
    *("group", "groupid", "conversationid", "sessionid", "threadid", "chatid"),
    *("session", "thread"),
)
TIMES = (
    *("timestamp", "time", "createdat", "starttime", "startedat", "created", "datetime", "date"),
    "ts",
)
REVIEWERS = ("reviewer", "annotator", "labeler", "labeller", "labelledby", "labeledby")
KNOWN = frozenset(
    (*IDS, *CONVERSATIONS, *INPUTS, *OUTPUTS, *TRANSCRIPTS, *CONTEXTS, *GROUPS, *TIMES, "label")
)


@lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    """`Session ID`, `session_id` and `sessionId` are one name."""
    return re.sub(r"[\s_@-]+", "", name).casefold()


def key_named(keys: Iterable[str], name: str) -> str | None:
    matches = [key for key in keys if plain_name(key) == plain_name(name)]
    return name if name in matches else next(iter(matches), None)


def path_to(keys: Iterable[str], name: str) -> tuple[str, ...] | None:
    """Where `a.b.c` starts among a row's keys, which may have dots of their own."""
    return _path_among(tuple(keys), name)


@lru_cache(maxsize=1024)
def _path_among(keys: tuple[str, ...], name: str) -> tuple[str, ...] | None:
    """Rows of one file share their keys."""
    parts = name.split(".")
    for end in range(len(parts), 0, -1):
        if (key := key_named(keys, ".".join(parts[:end]))) is not None:
            return (key, *parts[end:])
    return None


def value_at(record: Mapping[str, Any], path: tuple[str, ...]) -> Any:
    value = record.get(path[0])
    if len(path) == 1:
        return value
    value = parsed_if_json(value)
    if isinstance(value, list) and path[1].removeprefix("-").isdecimal():
        index = int(path[1])
        inside = -len(value) <= index < len(value)
        return value_at({path[1]: value[index]}, path[1:]) if inside else None
    if not isinstance(value, dict):
        return None
    if path[1] in value:
        return value_at(value, path[1:])
    rest = path_to(value, ".".join(path[1:]))
    return value_at(value, rest) if rest else None


def without(value: Any, *paths: tuple[str, ...]) -> Any:
    """A copy that lacks what `value_at` would find at any of the paths."""
    value = parsed_if_json(value)
    if isinstance(value, list):
        inside = defaultdict(list)
        for first, *rest in paths:
            if first.removeprefix("-").isdecimal():
                inside[int(first) + len(value) * first.startswith("-")].append(tuple(rest))
        return [
            None
            if () in inside[place]
            else without(item, *inside[place])
            if inside[place]
            else item
            for place, item in enumerate(value)
        ]
    if not isinstance(value, dict):
        return value
    rests = _rests_by_key(tuple(value), paths)
    return {
        key: without(item, *rests[key]) if key in rests else item
        for key, item in value.items()
        if () not in rests.get(key, ())
    }


@lru_cache(maxsize=256)
def _rests_by_key(
    keys: tuple[str, ...], paths: tuple[tuple[str, ...], ...]
) -> dict[str, list[tuple[str, ...]]]:
    """A recorded judge has dozens of names to look for in each trace."""
    rests = defaultdict(list)
    for path in paths:
        if found := path_to(keys, ".".join(path)):
            rests[found[0]].append(found[1:])
    return dict(rests)


def id_text(value: Any) -> str | None:
    """An id as text, whether the file held it as text or as a number."""
    if isinstance(value, str):
        return value.strip() or None
    if isinstance(value, float):
        return None if value != value else str(int(value) if value.is_integer() else value)
    return None if value is None or isinstance(value, dict | list) else str(value)
