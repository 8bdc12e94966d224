"""Keeping the order of format 1's random queue, which its audits and left-over traces rest on.

That order was `hash(trace_id, 'queue', seed)` in DuckDB 2.0. Another release may hash otherwise,
so the function is written out here.
"""

from truerate.store import Store
from truerate.traces import KEPT_PLACES, KeptPlace

_WORD = 2**64
_MULTIPLIER = 0xD6E8FEB86659FD93


def keep_queue_places(store: Store) -> None:
    """Old and new places are both uniform, so traces that come later mix in at random."""
    queue, seed = _hash("queue"), _hash(str(store.seed))
    rows = store.stream(
        "SELECT trace_id FROM {stored.traces} UNION SELECT trace_id FROM {stored.sampled_traces} "
        "EXCEPT SELECT trace_id FROM {stored.kept_places}"
    )
    places = (
        KeptPlace(trace_id=one, kept_place=f"{_mixed(_mixed(_hash(one)) ^ queue) ^ seed:016x}")
        for one in (row["trace_id"] for row in rows)
    )
    store.append(KEPT_PLACES, places)


def _hash(text: str) -> int:
    data = text.encode()
    value = 0xE17A1465 ^ (len(data) * 0xC6A4A7935BD1E995 % _WORD)
    for start in range(0, len(data), 8):
        value = (value ^ int.from_bytes(data[start : start + 8], "little")) * _MULTIPLIER % _WORD
    value = _mixed(_mixed(value))
    return value ^ (value >> 32)


def _mixed(value: int) -> int:
    return (value ^ (value >> 32)) * _MULTIPLIER % _WORD
