"""What kinds of trace a set holds, as counts under hashed names that truerate.lock can keep."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator, PlainSerializer

from truerate.values import Frozen, digest

MOST_FIELDS = 100
MOST_VALUES = 12
# A field of numbers with no more values than this names kinds, as a tier or a rating does.
MOST_NUMBERED_KINDS = 8
GRADES_TO_DOUBLE = 4
# Added to each length, so that a word or two makes no short trace long.
LENGTH_FLOOR = 50

# A field's keys are its values' hashes, its numbers' grades, and these two.
HELD, OTHER = "held", "other"
GRADE = "#"
LENGTH = "length"

Value = str | float
Counts = dict[str, tuple[int, int]]


class Traits(NamedTuple):
    """What can be seen of a trace without a label."""

    fields: Mapping[str, Collection[Value]]
    length: int
    group: str


def _as_text(counts: Counts) -> str:
    return " ".join(f"{key}:{failures}/{good}" for key, (failures, good) in counts.items())


def _from_text(counts: Any) -> Any:
    if not isinstance(counts, str):
        return counts
    parts = (part.partition(":") for part in counts.split())
    return {key: tuple(pair.split("/")) for key, _, pair in parts}


class Mix(Frozen):
    failures: int
    good: int
    # Summed over groups: failures squared, failures times good traces, good traces squared.
    squares: tuple[int, int, int]
    # Field -> key -> its failures and its good traces. In JSON, a field takes one line.
    fields: dict[str, Annotated[Counts, BeforeValidator(_from_text), PlainSerializer(_as_text)]]


def mix_of(failures: Sequence[Traits], good: Sequence[Traits], peers: Sequence[Traits] = ()) -> Mix:
    """`peers` are other labelled traces. They show which values exist, and are not counted."""
    known = _known_values([*failures, *good, *peers])
    tallies: dict[str, tuple[Counter[str], Counter[str]]] = defaultdict(
        lambda: (Counter(), Counter())
    )
    for side, traces in enumerate((failures, good)):
        for trace in traces:
            tallies[LENGTH][side][length_key(trace.length)] += 1
            for name in known.keys() & trace.fields.keys():
                tallies[hashed(name)][side].update(keys_of(name, trace.fields[name], known[name]))
    # What only the peers hold is listed too, with counts of 0.
    for name, keys in known.items():
        tallies[hashed(name)][0].update(dict.fromkeys((HELD, *(keys or ())), 0))
    fields = {
        field: {key: (bad[key], fine[key]) for key in sorted({*bad, *fine})}
        for field, (bad, fine) in sorted(tallies.items())
    }
    bad, fine = (Counter(trace.group for trace in traces) for traces in (failures, good))
    first, both, second = (
        sum(size * right[group] for group, size in left.items())
        for left, right in ((bad, bad), (bad, fine), (fine, fine))
    )
    return Mix(failures=len(failures), good=len(good), squares=(first, both, second), fields=fields)


def combined(mixes: Sequence[Mix]) -> Mix:
    """Sets that share no group, as one."""
    fields: dict[str, Counts] = defaultdict(dict)
    for mix in mixes:
        for field, counts in mix.fields.items():
            for key, (failures, good) in counts.items():
                before = fields[field].get(key, (0, 0))
                fields[field][key] = (before[0] + failures, before[1] + good)
    first, both, second = (sum(mix.squares[place] for mix in mixes) for place in range(3))
    return Mix(
        failures=sum(mix.failures for mix in mixes),
        good=sum(mix.good for mix in mixes),
        squares=(first, both, second),
        fields=dict(fields),
    )


def keys_of(name: str, values: Collection[Value], known: Collection[str] | None) -> set[str]:
    """Where a trace's values count. With no `known` values, the field's numbers are graded."""
    if known is None:
        numbers = [value for value in values if not isinstance(value, str)]
        return {HELD, grade_key(max(numbers))} if numbers else set()
    return {HELD, *(key if (key := hashed(name, value)) in known else OTHER for value in values)}


@lru_cache(maxsize=4096)
def hashed(*parts: Value) -> str:
    return digest(*parts)[:8]


def grade_key(number: float) -> str:
    """Grades keep the order of numbers, and are the same in every set, so that counts add up."""
    size = max(1, 100 + math.floor(GRADES_TO_DOUBLE * math.log2(abs(number)))) if number else 0
    return f"{GRADE}{size if number >= 0 else -size}"


def length_key(length: int) -> str:
    return grade_key(length + LENGTH_FLOOR)


def _known_values(traces: Iterable[Traits]) -> dict[str, set[str] | None]:
    """Each field's common values, or None for a field of quantities.

    What only one group holds is left out, so an id or free text never reaches the lock file.
    """
    groups: dict[str, dict[Value, set[str]]] = defaultdict(lambda: defaultdict(set))
    for trace in traces:
        for name, values in trace.fields.items():
            for value in values:
                groups[name][value].add(trace.group)
    known: dict[str, set[str] | None] = {}
    worth = {}
    for name, holders in groups.items():
        if len(set().union(*holders.values())) < 2:
            continue
        common = sorted(
            (value for value, held in holders.items() if len(held) > 1),
            key=lambda value: (-len(holders[value]), str(value)),
        )[:MOST_VALUES]
        numbers = sum(not isinstance(value, str) for value in holders)
        is_graded = numbers > max(MOST_NUMBERED_KINDS, len(holders) / 2)
        known[name] = None if is_graded else {hashed(name, value) for value in common}
        worth[name] = sum(len(holders[value]) for value in common)
    kept = sorted(known, key=lambda name: (-worth[name], name))[:MOST_FIELDS]
    return {name: known[name] for name in kept}
