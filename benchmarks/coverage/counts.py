"""Ranges that come from a test's counts: shares, the corrected rate, differences and kappa."""

from itertools import product

import numpy as np

from benchmarks.coverage.scoring import Range, Scores
from truerate.stats import cohens_kappa, corrected_rate, design_effect, rate_difference, share

JUDGES = [(0.85, 0.85), (0.92, 0.92), (0.85, 0.98), (0.97, 0.97)]
RUNS_FOR_EACH_JUDGY_RUN = 100


def flag_rate(rate, catches, agrees):
    return rate * catches + (1 - rate) * (1 - agrees)


def drawn_test(rng, catches, agrees, labels):
    caught, agreed = rng.binomial(labels, [catches, agrees]).tolist()
    return {"caught": caught, "failures": labels, "agreed": agreed, "good": labels}


def corrected(runs, peers=None):
    rng, scores = np.random.default_rng(1), Scores()
    for setting in product([0.02, 0.05, 0.15, 0.4], JUDGES, [8, 20, 50, 200], [100, 1000]):
        rate, judge, labels, sampled = setting
        for run in range(runs):
            flagged = int(rng.binomial(sampled, flag_rate(rate, *judge)))
            counts = drawn_test(rng, *judge, labels) | {"flagged": flagged, "sampled": sampled}
            scores.add("truerate", setting, corrected_rate(**counts), rate)
            if peers and run % RUNS_FOR_EACH_JUDGY_RUN == 0:
                add_judgy(scores, setting, peers.judgy_range(**counts), rate)
    return scores


def add_judgy(scores, setting, found, truth):
    # Declining to answer misleads nobody, so it scores as the whole of 0 to 1.
    scores.add("judgy", setting, found or Range(0.5, 0.0, 1.0), truth)


def shares(runs, peers=None):
    rng, scores = np.random.default_rng(2), Scores()
    truths = [0.7, 0.8, 0.9, 0.95, 0.98]
    for truth, total in product(truths, [8, 20, 50, 200]):
        for count in rng.binomial(total, truth, runs).tolist():
            scores.add("independent traces", (truth, total), share(count, total), truth)
    for setting in product(truths, [(3, 20), (10, 5), (40, 4)], [0.05, 0.3, 0.8]):
        truth, (groups, size), likeness = setting
        firmness = 1 / likeness - 1
        chances = rng.beta(truth * firmness, (1 - truth) * firmness, (runs, groups))
        for hits in rng.binomial(size, chances).tolist():
            effect = design_effect((size, hit) for hit in hits)
            scores.add("grouped", setting, share(sum(hits), groups * size, effect), truth)
            scores.add(
                "grouped, with groups ignored", setting, share(sum(hits), groups * size), truth
            )
    return scores


def differences(runs, peers=None):
    rng, scores = np.random.default_rng(3), Scores()
    changes = [(0.05, 0.05), (0.05, 0.1), (0.15, 0.05), (0.15, 0.4)]
    for setting in product(changes, JUDGES, [20, 50], [200, 2000]):
        rates, judge, labels, sampled = setting
        for flags in rng.binomial(sampled, flag_rate(np.array(rates), *judge), (runs, 2)).tolist():
            samples = [share(flagged, sampled) for flagged in flags]
            found = rate_difference(*samples, **drawn_test(rng, *judge, labels))
            change = Range(found.change, found.low, found.high)
            scores.add("truerate", setting, change, rates[1] - rates[0])
    return scores


def kappas(runs, peers=None):
    rng, scores = np.random.default_rng(4), Scores()
    for setting in product([0.15, 0.5], [0.4, 0.7, 0.9], [30, 100, 300]):
        rate, kappa, traces = setting
        apart = rate * (1 - rate) * (1 - kappa)
        cells = rng.multinomial(traces, [rate - apart, apart, apart, 1 - rate - apart], runs)
        for both, first, second, neither in cells.tolist():
            if found := cohens_kappa(
                both_fail=both, first_only=first, second_only=second, both_pass=neither
            ):
                scores.add("truerate", setting, Range(found.value, found.low, found.high), kappa)
    return scores
