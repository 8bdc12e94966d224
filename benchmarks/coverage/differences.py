"""Differences that rest on each side's own labels, under a judge that errs differently on each.

`python -m benchmarks.coverage.differences` prints what pairing saves.
"""

import argparse
import json
import time
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import permutations, product
from pathlib import Path

import numpy as np
from scipy.special import ndtri

from benchmarks.coverage.real import JUDGES
from benchmarks.coverage.scoring import Range, Scores
from truerate.stats import (
    Batch,
    Drawn,
    Failing,
    Pair,
    PairStratum,
    Period,
    SideRate,
    Tier,
    corrected_rate,
    difference_between,
    draw_by_weight,
    labelled_rate,
    likeness,
    paired_rates,
    plan_pairs,
    plan_sides,
    rate_difference,
    share,
)

INPUTS, TEST_LABELS = 1000, 20
RATES = [(0.05, 0.05), (0.12, 0.30), (0.40, 0.35)]
# The catch rate and the false alarm rate on each side.
ERRORS = {
    "alike": ((0.92, 0.05), (0.92, 0.05)),
    "misses the second's failures": ((0.92, 0.05), (0.30, 0.05)),
    "flags the second's good traces": ((0.92, 0.03), (0.85, 0.20)),
}
ASSUMED, TESTED = "the first side's test for both", "each side's own test"
SEPARATE, PAIRED, PPI = "audit, unpaired", "audit, paired", "PPI++ on the paired differences"
_DAY = (datetime(2026, 1, 1), datetime(2026, 1, 1) + timedelta(days=1))


@dataclass(frozen=True)
class Sides:
    """A row for each side, and a column for each input."""

    failed: np.ndarray
    flagged: np.ndarray
    groups: np.ndarray

    def at(self, inputs, groups=None):
        groups = np.arange(len(inputs)) if groups is None else groups
        return Sides(self.failed[:, inputs], self.flagged[:, inputs], groups)

    @property
    def group_size(self):
        sizes = np.bincount(self.groups)
        return (sizes**2).sum() / sizes.sum()


def generated(rng, rates, errors, overlap, shared_errors=0.0, session=1):
    """`overlap` is the correlation of the two sides' hidden difficulty with each input, and
    `shared_errors` that of the judge's luck. Half of the difficulty belongs to the session."""

    def normal(correlation, size):
        common, own = rng.normal(size=size), rng.normal(size=(2, size))
        return correlation**0.5 * common + (1 - correlation) ** 0.5 * own

    groups = np.arange(INPUTS) // session
    hard = (normal(overlap, INPUTS) + normal(overlap, groups[-1] + 1)[:, groups]) / 2**0.5
    failed = hard < ndtri(np.array(rates))[:, None]
    catches, alarms = ndtri(np.array(errors)).T[:, :, None]
    return Sides(failed, normal(shared_errors, INPUTS) < np.where(failed, catches, alarms), groups)


def ranged(found):
    return Range(found.change, found.low, found.high)


def own_tests(rng, sides, errors):
    """The difference with the first side's test used for both, and with a test of each."""
    tests = [
        {"caught": rng.binomial(TEST_LABELS, catches), "failures": TEST_LABELS}
        | {"agreed": rng.binomial(TEST_LABELS, 1 - alarms), "good": TEST_LABELS}
        for catches, alarms in errors
    ]
    flags = [(int(side.sum()), len(side)) for side in sides.flagged]
    rates = [
        corrected_rate(**test, flagged=flagged, sampled=sampled)
        for test, (flagged, sampled) in zip(tests, flags, strict=True)
    ]
    own = difference_between(*(SideRate(one.rate, one.low, one.high) for one in rates))
    return ranged(rate_difference(*(share(*side) for side in flags), **tests[0])), ranged(own)


def separate_audit(rng, sides, budget):
    cells = [[rng.permutation(np.flatnonzero(f == v)) for v in (0, 1)] for f in sides.flagged]
    plan = plan_sides([[[1] * len(cell) for cell in side] for side in cells], budget)
    rates, tiers = [], (Tier.PASSED, Tier.FLAGGED)
    for failed, side, counts in zip(sides.failed, cells, plan, strict=True):
        drawn, seen = [], []
        for tier, cell, count in zip(tiers, side, counts, strict=True):
            for at, chance in draw_by_weight([1] * len(cell), count).items():
                fails = bool(failed[cell[at]])
                drawn.append(Drawn(tier, chance, fails, not fails, float(fails)))
                seen.append((sides.groups[cell[at]], fails))
        sizes = {tier: len(cell) for tier, cell in zip(tiers, side, strict=True) if len(cell)}
        effect = 1 + likeness(seen) * (sides.group_size - 1)
        rates.append(labelled_rate(Period([Batch(*_DAY, 1, sizes, drawn, effect)], ())))
    return ranged(difference_between(*rates))


def _stratum(sides, size, inputs):
    outcomes = (Failing(0, 0, 0), Failing(1, 1, 1))
    rows = zip(*sides.failed[:, inputs].tolist(), sides.groups[inputs].tolist(), strict=True)
    return PairStratum(size, [Pair(outcomes[a], outcomes[b], group) for a, b, group in rows])


def paired_audit(rng, sides, budget):
    kinds = 2 * sides.flagged[0] + sides.flagged[1]
    cells = [rng.permutation(np.flatnonzero(kinds == kind)) for kind in range(4)]
    plan = plan_pairs([len(cell) for cell in cells], budget // 2)
    strata = [_stratum(sides, len(c), c[:count]) for c, count in zip(cells, plan, strict=True)]
    return ranged(paired_rates(strata, sides.group_size).difference)


def all_labelled(sides):
    every = np.arange(len(sides.groups))
    return ranged(paired_rates([_stratum(sides, len(every), every)], sides.group_size).difference)


def ppi(rng, sides, budget, peers):
    changes, proxy = (1.0 * one[1] - one[0] for one in (sides.failed, sides.flagged))
    return peers.ppi_difference(rng, changes, proxy, budget // 2)


def _audits(scores, setting, rng, sides, budget, truth, peers):
    scores.add(SEPARATE, setting, separate_audit(rng, sides, budget), truth)
    scores.add(PAIRED, setting, paired_audit(rng, sides, budget), truth)
    if peers:
        scores.add(PPI, setting, ppi(rng, sides, budget, peers), truth)


def simulated(runs, peers):
    rng, scores = np.random.default_rng(40), Scores()
    for setting in product(RATES, ERRORS, [0, 0.9], [60, 200]):
        rates, errors, overlap, budget = setting
        truth = rates[1] - rates[0]
        for _ in range(runs):
            sides = generated(rng, rates, ERRORS[errors], overlap)
            _audits(scores, setting, rng, sides, budget, truth, peers)
            assumed, tested = own_tests(rng, sides, ERRORS[errors])
            scores.add(ASSUMED, setting[:3], assumed, truth)
            scores.add(TESTED, setting[:3], tested, truth)
            few = sides.at(np.arange(budget))
            scores.add("every pair labelled", (rates, overlap, budget), all_labelled(few), truth)
    return scores


def in_sessions(runs, peers):
    rng, scores = np.random.default_rng(41), Scores()
    errors = ERRORS["misses the second's failures"]
    for setting in product(RATES, [0, 0.9], [8, 40]):
        rates, overlap, session = setting
        truth = rates[1] - rates[0]
        for _ in range(runs):
            sides = generated(rng, rates, errors, overlap, session=session)
            _audits(scores, setting, rng, sides, 300, truth, None)
            scores.add("every pair labelled", setting, all_labelled(sides), truth)
    return scores


def recorded_sides(folder, name):
    """Pairs of real rows, with one real judge's verdicts on the first and another's on the second.

    In nq301 they are the first and last answer to one question. llmbar has one row an input, so
    there each is paired with a row that is picked at random.
    """
    rows = [json.loads(line) for line in (folder / name / "data.jsonl").read_bytes().splitlines()]
    if name == "nq301":
        last, first = ({row["group"]: row for row in order} for order in (rows, rows[::-1]))
        pairs = [(first[group], last[group]) for group in first]
    else:
        pairs = [(rows[at], row) for at, row in zip(
            np.random.default_rng(0).permutation(len(rows)), rows, strict=True
        )]  # fmt: skip
    failed = np.array([[row["human"] == "fail" for row in pair] for pair in pairs]).T
    for judges in permutations(JUDGES[name], 2):
        said = [
            [pair[at]["judges"][judge]["verdict"] for pair in pairs]
            for at, judge in enumerate(judges)
        ]
        yield Sides(failed, np.array(said) == "fail", np.arange(len(pairs)))


def resampled(runs, peers, folder, name):
    rng, scores = np.random.default_rng(42), Scores()
    for (number, whole), budget in product(enumerate(recorded_sides(folder, name)), [60, 200]):
        truth, setting = float(np.diff(whole.failed.mean(axis=1))[0]), (number, budget)
        both = zip(whole.failed, whole.flagged, strict=True)
        errors = [(flagged[failed].mean(), flagged[~failed].mean()) for failed, flagged in both]
        for _ in range(runs):
            sides = whole.at(rng.integers(len(whole.groups), size=INPUTS))
            _audits(scores, setting, rng, sides, budget, truth, peers)
            scores.add(TESTED, number, own_tests(rng, sides, errors)[1], truth)
            few = sides.at(np.arange(budget))
            scores.add("every pair labelled", budget, all_labelled(few), truth)
    return scores


def _labels_for(width, audit, draw, runs):
    """The labels at which the mean width falls to this, by interpolation on log scales."""
    budgets = [50, 100, 200, 400, 800]
    ranges = [[audit(draw(), budget) for _ in range(runs)] for budget in budgets]
    widths = [np.mean([one.high - one.low for one in found]) for found in ranges]
    return float(np.exp(np.interp(-np.log(width), -np.log(widths), np.log(budgets))))


def print_savings(runs, peers, folder):
    """The labels that give the width of two separate audits of 200 labels each."""
    rng, errors = np.random.default_rng(43), ((0.9, 0.08), (0.8, 0.08))
    cases = {
        f"{rates[0]:.0%} and {rates[1]:.0%}, overlap {overlap}, shared errors {shared}": (
            lambda r=rates, o=overlap, s=shared: generated(rng, r, errors, o, s)
        )
        for rates, overlap, shared in product([(0.1, 0.12), (0.3, 0.35)], [0.9, 0.99], [0, 0.8])
    }
    if folder:
        whole = next(recorded_sides(folder, "nq301"))
        cases["nq301"] = lambda: whole.at(rng.integers(len(whole.groups), size=INPUTS))
    print("| case | first's failures that the second shares | paired | PPI++ |\n|---|---|---|---|")
    for name, draw in cases.items():
        found = [separate_audit(rng, draw(), 400) for _ in range(runs)]
        width = np.mean([one.high - one.low for one in found])
        failed = np.hstack([draw().failed for _ in range(20)])
        ours = _labels_for(width, lambda s, n: paired_audit(rng, s, n), draw, runs)
        theirs = peers and _labels_for(width, lambda s, n: ppi(rng, s, n, peers), draw, runs)
        print(f"| {name} | {failed[1][failed[0]].mean():.0%} | {ours:.0f} | {theirs or 0:.0f} |")


if __name__ == "__main__":
    from benchmarks.coverage import peers

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder that holds nq301/")
    print_savings(60, peers, parser.parse_args().data)
    print(f"\n{time.process_time():.0f} s CPU")
