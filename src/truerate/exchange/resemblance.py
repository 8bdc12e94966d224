"""Whether two traces can be two readings of one row, as against two conversations."""

import re
from collections.abc import Iterable

from truerate.traces import Trace, json_text

_CODED = re.compile(r"\\+u([\da-fA-F]{4})|_x([\dA-F]{4})_")
_NO_WORDS = re.compile(
    r'\\+[nrt]|\[(?:\w+ left out|error)\]|\[source: |"encrypted_content": ?"[^"]*"'
)
_WORD = re.compile(r"[^\W_]+")


def is_rereading(old: Trace, new: Trace) -> bool:
    """A better reading finds what was said inside what was kept: in a wrapper, or in a field.

    It may also find what was lost, such as an answer that came out blank, or tools' steps.
    """
    if (
        new.context == old.context
        and old.messages[: len(new.messages)] == new.messages
        and any(one.role == "user" for one in old.messages[len(new.messages) :])
        and len(new.messages) > 1
    ):
        return False  # An earlier moment of the same conversation.
    before, after = _parts(old), _parts(new)
    if before["calls"] and not after["calls"]:
        return False  # Where all that was said came out blank, only its calls tell rows apart.
    kept, found = "".join(words_in(old)), "".join(words_in(new))
    return all(
        _all_within(after[part], kept)
        or _all_within(before[part], "" if part in ("user", "assistant") else found)
        for part in before
    )


def words_in(trace: Trace) -> list[str]:
    texts = [text for part in _parts(trace).values() for text in part]
    return _words(" ".join([*texts, json_text(trace.fields)]))


def _parts(trace: Trace) -> dict[str, list[str]]:
    parts: dict[str, list[str]] = {role: [] for role in ("system", "user", "assistant", "tool")}
    for message in trace.messages:
        parts[message.role].append(message.text)
    calls = [call.arguments for message in trace.messages for call in message.tool_calls]
    return parts | {"calls": calls, "context": list(trace.context)}


def _all_within(texts: Iterable[str], whole: str) -> bool:
    return all("".join(_words(line)) in whole for text in texts for line in text.splitlines())


def _words(text: str) -> list[str]:
    """The same for a text and for that text inside JSON."""
    text = _CODED.sub(lambda found: chr(int(found[1] or found[2], 16)), text)
    return _WORD.findall(_NO_WORDS.sub(" ", text))
