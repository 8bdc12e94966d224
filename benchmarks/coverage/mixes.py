"""The corrected rate when a hard kind of trace grows in production, and when nothing does."""

from collections import defaultdict
from itertools import product
from typing import NamedTuple

import numpy as np

from truerate.stats import Traits, better_than_chance, corrected_rate, mix_of, moved_kind

# Catching and agreeing, on easy traces and on hard ones.
EASY, HARD = (0.95, 0.97), (0.6, 0.65)
HARD_IN_LABELS = 0.05
SAMPLED = 1000


class Case(NamedTuple):
    # The hard kind's share of production, and what gives it away.
    hard: float = HARD_IN_LABELS
    shown_by: str = "lang"
    new_value: bool = False
    group_size: int = 1
    fields: int = 3


STEADY = {
    "Nothing moved": Case(),
    "Nothing moved, with 30 more fields": Case(fields=33),
    "Nothing moved, in sessions of 4": Case(group_size=4),
    "A new value took half, then all, of two fields": Case(new_value=True),
}
SHIFTED = {
    "60%, one value of a field": Case(0.6),
    "60%, with 30 more fields": Case(0.6, fields=33),
    "60%, in sessions of 4": Case(0.6, group_size=4),
    "60%, spread over five values": Case(0.6, "langs"),
    "60%, high values of a number": Case(0.6, "number"),
    "60%, traces four times as long": Case(0.6, "length"),
    "40%, one value of a field": Case(0.4),
    "20%, one value of a field": Case(0.2),
}


class Outcome(NamedTuple):
    withheld: float
    # The range held the truth, or there was none.
    safe: float
    held_unchecked: float


def drawn(rng, case, failed, hard_share, later=False):
    """Traces with an id, a long-tailed field, a number, and a field that goes with failure."""
    count = len(failed)
    group = rng.permutation(count) // case.group_size

    def by_group(values):
        return values[group]

    hard = by_group(rng.random(count) < hard_share)
    columns = {
        "request": [f"r{number}" for number in rng.integers(2**40, size=count)],
        "tenant": by_group(rng.zipf(1.5, count)).astype(str),
        "latency": rng.lognormal(6, 0.7, count),
        "thumb": np.where(rng.random(count) < np.where(failed, 0.8, 0.1), "down", "up"),
        **{
            f"f{n}": by_group(rng.integers(2 + n % 4, size=count)).astype(str)
            for n in range(case.fields)
        },
    }
    if case.new_value:
        columns["model"] = np.where(later & (rng.random(count) < 0.5), "new", "old")
        columns["rollout"] = np.full(count, 8.0 if later else 7.0)
    if case.shown_by in ("lang", "langs"):
        others = rng.integers(5 if case.shown_by == "langs" else 1, size=count).astype(str)
        columns["lang"] = np.where(hard, by_group(others), "en")
    if case.shown_by == "number":
        columns["documents"] = rng.lognormal(np.where(hard, 3, 1), 0.4)
    lengths = rng.lognormal(6.5, 0.5, count) * np.where(hard & (case.shown_by == "length"), 4, 1)
    catches, agrees = np.where(hard[:, None], HARD, EASY).T
    flagged = rng.random(count) < np.where(failed, catches, 1 - agrees)
    rows = zip(*(np.asarray(column).tolist() for column in columns.values()), strict=True)
    salt = rng.integers(2**40)
    traits = [
        Traits(dict(zip(columns, zip(row), strict=True)), int(length), f"{salt} {name}")
        for row, length, name in zip(rows, lengths, group.tolist(), strict=True)
    ]
    return traits, flagged


def one_run(rng, case, rate, labels):
    """The corrected rate, and whether the mix withholds it. A refused judge is drawn again."""
    while True:
        test, said = drawn(rng, case, np.arange(2 * labels) < labels, HARD_IN_LABELS)
        counts = {"caught": int(said[:labels].sum()), "failures": labels}
        counts |= {"agreed": int((~said[labels:]).sum()), "good": labels}
        if better_than_chance(**counts):
            break
    peers, _ = drawn(rng, case, np.arange(3 * labels) % 2 == 0, HARD_IN_LABELS)
    sample, flags = drawn(rng, case, rng.random(SAMPLED) < rate, case.hard, later=True)
    found = corrected_rate(**counts, flagged=int(flags.sum()), sampled=SAMPLED)
    sides = (
        [one for one, flag in zip(sample, flags, strict=True) if flag == way] for way in (1, 0)
    )
    mix = mix_of(test[:labels], test[labels:], peers)
    return found, moved_kind(mix, *sides, failure_rates=(found.low, found.high)) is not None


def outcomes(runs, cases, rates=(0.05, 0.2), sizes=(20, 100)):
    """Case -> an outcome for each true rate and each number of test labels a class."""
    rng, found = np.random.default_rng(10), defaultdict(list)
    for (name, case), rate, labels in product(cases.items(), rates, sizes):
        trials = []
        for _ in range(runs):
            ranged, withheld = one_run(rng, case, rate, labels)
            holds = ranged.low <= rate <= ranged.high
            trials.append((withheld, withheld or holds, holds))
        found[name].append(Outcome(*np.mean(trials, axis=0).tolist()))
    return dict(found)


def print_outcomes(runs):
    print("| case | withheld: mean | most | holds or withheld: mean | worst | holds unchecked |")
    print("|---" * 6 + "|")
    for name, settings in outcomes(runs, STEADY | SHIFTED).items():
        withheld, safe, unchecked = np.array(settings).T
        cells = (withheld.mean(), withheld.max(), safe.mean(), safe.min(), unchecked.mean())
        print(f"| {name} | " + " | ".join(f"{cell:.1%}" for cell in cells) + " |", flush=True)
