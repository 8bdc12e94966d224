"""Whether a sample holds far more of some kind of trace than the set that measured the judge."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from truerate.stats.jeffreys import margins
from truerate.stats.mix import (
    GRADE,
    HELD,
    LENGTH,
    OTHER,
    Counts,
    Mix,
    Traits,
    hashed,
    keys_of,
    length_key,
)

CHANCE = 0.03
# A move matters when it takes this much of the sample, or shifts the flagged share by this much.
LARGE_MOVE = 0.2
FLAGS_MOVED = 0.015
FLAGS_DIFFER_Z = 3
# Where more of the labelled traces than this had a rare value, new values are to be expected.
RARE_VALUES = 0.1
# Traces count as longer or shorter from this many grades away: a factor of 1.2.
LENGTH_GAP = 1
# A field's kinds overlap, and its cuts most of all, so more than this are not more chances.
MOST_CHANCES_A_FIELD = 4


class Kind(StrEnum):
    VALUE = "value"
    OTHER_VALUES = "other_values"
    NEW_VALUES = "new_values"
    PRESENT = "present"
    HIGH = "high"
    LOW = "low"
    LONG = "long"
    SHORT = "short"


@dataclass(frozen=True)
class Move:
    kind: Kind
    # None for the traces' length.
    field: str | None
    # Its share where the judge was measured, at the sample's failure rate, and in the sample.
    before: float
    after: float
    # Which value it is, for a kind that is one. It is a trace's text.
    value: str | None = None


class _Tally(NamedTuple):
    traces: int
    flagged: int


class _Candidate(NamedTuple):
    kind: Kind
    # Failures and good traces in the mix: those of this kind, and those that could have been.
    held: tuple[int, int]
    among: tuple[int, int]
    # The same in the sample.
    inside: _Tally
    whole: _Tally
    # The hash of its value, for a kind that is one.
    key: str | None = None


def moved_kind(
    mix: Mix,
    flagged: Sequence[Traits],
    rest: Sequence[Traits],
    *,
    failure_rates: tuple[float, float],
    slack: float = 0,
    design_effect: float = 1,
) -> Move | None:
    """The kind that has grown most, of those that have grown materially and beyond chance.

    A kind may go with failure, so the mix's two classes are weighted for each of `failure_rates`,
    the ends of the sample's range. `slack` is a further share that a change of rate may explain.
    """
    sampled = len(flagged) + len(rest)
    if not (sampled and mix.failures + mix.good):
        return None
    groups = Counter(trace.group for traces in (flagged, rest) for trace in traces)
    # A group's traces mostly share their fields, so each group counts as one trace.
    crowding = max(design_effect, sum(size**2 for size in groups.values()) / sampled)
    # The sample alone picks what to test, so the chance is shared only among kinds that matter.
    worth_testing = defaultdict(list)
    for field, candidates in _candidates(mix, flagged, rest):
        for one in candidates:
            least = _least_move(one, sampled, design_effect) + slack
            if least < _share(one.inside, one.whole):
                worth_testing[field].append((one, least))
    moves = []
    for field, kept in worth_testing.items():
        tail = CHANCE / len(worth_testing) / min(len(kept), MOST_CHANCES_A_FIELD)
        for one, least in kept:
            after = _share(one.inside, one.whole)
            ends = [_expected(mix, one, rate, tail) for rate in failure_rates]
            below = margins(one.inside.traces / crowding, one.whole.traces / crowding, tail).below
            if all(after - due > max(least, slack + math.hypot(up, below)) for due, up in ends):
                value = _value_of(field, one.key, (*flagged, *rest)) if field and one.key else None
                moves.append(Move(one.kind, field, sum(due for due, _ in ends) / 2, after, value))
    # One value is easier to look up than all values but one, which often says the same.
    return max(moves, key=lambda m: (m.kind == Kind.VALUE, m.after - m.before), default=None)


def _value_of(field: str, key: str, traces: Sequence[Traits]) -> str:
    """The mix keeps only hashes, but a value that has grown is in the sample."""
    values = (value for trace in traces for value in trace.fields.get(field, ()))
    found = next(value for value in values if hashed(field, value) == key)
    return found if isinstance(found, str) else f"{found:.15g}"


def _share(part: _Tally, whole: _Tally) -> float:
    return part.traces / whole.traces


def _least_move(one: _Candidate, sampled: int, design_effect: float) -> float:
    """The smallest growth that matters, as a share of the traces that have the field.

    New values and drifting numbers are everyday events: a release, a counter, a slow day. They
    matter only where the judge flags those traces at another rate than the others.
    """
    least = LARGE_MOVE if one.kind in (Kind.VALUE, Kind.LONG, Kind.SHORT) else math.inf
    inside, whole = one.inside, one.whole
    if inside.traces and (others := whole.traces - inside.traces):
        gap = abs(inside.flagged / inside.traces - (whole.flagged - inside.flagged) / others)
        common = whole.flagged / whole.traces
        variance = design_effect * common * (1 - common) * (1 / inside.traces + 1 / others)
        if gap > FLAGS_DIFFER_Z * math.sqrt(variance):
            least = min(least, FLAGS_MOVED / gap)
    return least * sampled / whole.traces


def _expected(mix: Mix, one: _Candidate, rate: float, tail: float) -> tuple[float, float]:
    """The kind's share at this failure rate, and how far above it chance reaches (MOVER)."""
    totals, (first, both, second) = (mix.failures, mix.good), mix.squares
    weights = [
        part * among / total if among else 0.0
        for part, among, total in zip((rate, 1 - rate), one.among, totals, strict=True)
    ]
    if not any(weights):
        weights = [float(among) for among in one.among]
    due, reach = 0.0, [0.0, 0.0]
    for side, squares in enumerate((first, second)):
        if weight := weights[side] / sum(weights):
            crowding = squares / totals[side]
            found = margins(one.held[side] / crowding, one.among[side] / crowding, tail)
            due, reach[side] = due + weight * found.rate, weight * found.above
    # Groups that hold both classes make the two shares err together.
    together = both / math.sqrt(first * second) if both else 0
    return due, math.sqrt(reach[0] ** 2 + reach[1] ** 2 + 2 * together * reach[0] * reach[1])


def _candidates(
    mix: Mix, flagged: Sequence[Traits], rest: Sequence[Traits]
) -> Iterator[tuple[str | None, list[_Candidate]]]:
    names = {name for traces in (flagged, rest) for trace in traces for name in trace.fields}
    shared = {name: mix.fields[hashed(name)] for name in names if hashed(name) in mix.fields}
    known = {name: None if _grades(counts) else counts for name, counts in shared.items()}
    seen: dict[str | None, tuple[Counter[str], Counter[str]]] = defaultdict(
        lambda: (Counter(), Counter())
    )
    for side, traces in enumerate((flagged, rest)):
        seen[None][side].update(length_key(trace.length) for trace in traces)
        for name, keys in known.items():
            held = Counter(tuple(trace.fields[name]) for trace in traces if name in trace.fields)
            for values, count in held.items():
                for key in keys_of(name, values, keys):
                    seen[name][side][key] += count
    found = {
        name: {key: _Tally(flags[key] + others[key], flags[key]) for key in {*flags, *others}}
        for name, (flags, others) in seen.items()
    }
    everything = (mix.failures, mix.good), _Tally(len(flagged) + len(rest), len(flagged))
    lengths = mix.fields.get(LENGTH, {}), found[None]
    yield None, list(_by_grade(*lengths, everything[1], (Kind.LONG, Kind.SHORT), LENGTH_GAP))
    for name, counts in sorted(shared.items()):
        if HELD in found.get(name, ()):
            yield name, list(_of_field(counts, found[name], *everything))


def _of_field(
    counts: Counts, found: dict[str, _Tally], totals: tuple[int, int], sample: _Tally
) -> Iterator[_Candidate]:
    """Values are compared among the traces that have the field, which one side's may not all do."""
    among, whole = counts[HELD], found[HELD]
    yield _Candidate(Kind.PRESENT, among, totals, whole, sample)
    if _grades(counts):
        yield from _by_grade(counts, found, whole, (Kind.HIGH, Kind.LOW), gap=0)
    if _grades(counts) or not any(among):
        return
    for key in sorted(counts.keys() - {HELD, OTHER}):
        held, inside = counts[key], found.get(key, _Tally(0, 0))
        yield _Candidate(Kind.VALUE, held, among, inside, whole, key)
        # Several values may each have grown a little, at this one's expense.
        if 2 * sum(held) > sum(among):
            outside = _Tally(whole.traces - inside.traces, whole.flagged - inside.flagged)
            without = (among[0] - held[0], among[1] - held[1])
            yield _Candidate(Kind.OTHER_VALUES, without, among, outside, whole)
    rare = counts.get(OTHER, (0, 0))
    if OTHER in found and sum(rare) <= RARE_VALUES * sum(among):
        yield _Candidate(Kind.NEW_VALUES, rare, among, found[OTHER], whole)


def _by_grade(
    counts: Counts,
    found: dict[str, _Tally],
    whole: _Tally,
    kinds: tuple[Kind, Kind],
    gap: int,
) -> Iterator[_Candidate]:
    """The sample's traces beyond a grade, against the mix's beyond the one `gap` nearer."""
    theirs, own = _grades(counts), _grades(found)
    among = _added([counts[key] for key in theirs])
    for kind, way in zip(kinds, (1, -1), strict=True):
        ordered = sorted(own, key=lambda key: way * own[key], reverse=True)
        inside, reached = _Tally(0, 0), 0
        for key in ordered:
            inside = _Tally(inside.traces + found[key].traces, inside.flagged + found[key].flagged)
            # Neighbouring grades say nearly the same, so one cut is tried for each tenth.
            if (tenth := 10 * inside.traces // whole.traces) > reached and theirs:
                reached = tenth
                beyond = [
                    counts[k] for k, grade in theirs.items() if way * (grade - own[key]) >= -gap
                ]
                yield _Candidate(kind, _added(beyond), among, inside, whole)


def _added(pairs: Sequence[tuple[int, int]]) -> tuple[int, int]:
    return sum(failures for failures, _ in pairs), sum(good for _, good in pairs)


def _grades(keys: Collection[str]) -> dict[str, int]:
    return {key: int(key.removeprefix(GRADE)) for key in keys if key.startswith(GRADE)}
