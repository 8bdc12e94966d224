"""The share of traces with any failure mode: from one audit, and from each mode's own estimate."""

from itertools import product

import numpy as np

from benchmarks.coverage.real import recorded
from benchmarks.coverage.scoring import Range, Scores
from truerate import audited_rate, corrected_rate
from truerate.stats import VerdictClass, any_bounds, design_any, verdict_risks

SAMPLED, TEST_LABELS = 2000, 40


def failures(rng, modes, rate, overlap):
    """Each mode fails at `rate`. A share `overlap` of traces fail in all modes or in none."""
    together = np.repeat(rng.random((SAMPLED, 1)) < rate, modes, axis=1)
    apart = rng.random((SAMPLED, modes)) < rate
    truth = overlap * rate + (1 - overlap) * (1 - (1 - rate) ** modes)
    return np.where(rng.random((SAMPLED, 1)) < overlap, together, apart), truth


def audited(rng, failed, flagged, tests, budget):
    """The rate of any failure, and that of the first mode from the same labels."""
    risks = [
        verdict_risks(*test, (own.sum() + 0.5) / (SAMPLED + 1))
        for test, own in zip(tests, flagged.T, strict=True)
    ]
    design = design_any(flagged * VerdictClass.FLAGGED, risks, budget)
    drawn = np.zeros(SAMPLED, bool)
    for stratum, count in enumerate(design.labels):
        drawn[rng.choice(np.flatnonzero(design.stratum_of == stratum), count, replace=False)] = True

    def rate_of(fails, cell_of):
        cells = (cell_of == cell for cell in np.unique(cell_of))
        return audited_rate((c.sum(), (c & drawn).sum(), (c & drawn & fails).sum()) for c in cells)

    return (
        rate_of(failed.any(axis=1), design.stratum_of),
        rate_of(failed[:, 0], 2 * design.stratum_of + flagged[:, 0]),
    )


def add_all(scores, rng, setting, failed, flagged, tests, truth):
    rate, budget = setting[1], setting[-1]
    whole, first = audited(rng, failed, flagged, tests, budget)
    scores.add("any failure, audited", setting, whole, truth)
    scores.add("one mode, from the same labels", setting, first, rate)
    names = ("caught", "failures", "agreed", "good")
    each = [
        corrected_rate(**dict(zip(names, test, strict=True)), flagged=own.sum(), sampled=SAMPLED)
        for test, own in zip(tests, flagged.T, strict=True)
    ]
    low, high = any_bounds([(one.rate, one.low, one.high) for one in each])
    scores.add("any failure, with no audit", setting, Range((low + high) / 2, low, high), truth)


def simulated(runs, peers):
    """Each mode's judge errs in its own way."""
    rng, scores = np.random.default_rng(40), Scores()
    for setting in product([2, 5], [0.005, 0.02, 0.1], [0, 0.6, 1], [100, 300]):
        modes, rate, overlap, _ = setting
        catches, agrees = np.linspace(0.7, 0.95, modes), np.linspace(0.98, 0.9, modes)
        for _ in range(runs):
            failed, truth = failures(rng, modes, rate, overlap)
            flagged = rng.random(failed.shape) < np.where(failed, catches, 1 - agrees)
            tests = [
                (caught, TEST_LABELS, agreed, TEST_LABELS)
                for caught, agreed in rng.binomial(TEST_LABELS, [catches, agrees]).T.tolist()
            ]
            add_all(scores, rng, setting, failed, flagged, tests, truth)
    return scores


def resampled(runs, peers, folder, name):
    """The sets have one failure mode each, so three real judges each stand for a mode."""
    rng, scores = np.random.default_rng(41), Scores()
    judges, _ = recorded(folder, name)

    def flags(judge, failed):
        bad, good = (rng.choice(judge.flagged[judge.failed == c], len(failed)) for c in (1, 0))
        return np.where(failed, bad, good)

    for setting in product([len(judges)], [0.02, 0.1], [0, 0.6, 1], [100, 300]):
        for _ in range(runs):
            failed, truth = failures(rng, *setting[:3])
            flagged = np.array([flags(*pair) for pair in zip(judges, failed.T, strict=True)]).T
            tested = (flags(judge, np.arange(2 * TEST_LABELS) < TEST_LABELS) for judge in judges)
            tests = [
                (
                    int(one[:TEST_LABELS].sum()),
                    TEST_LABELS,
                    int((~one[TEST_LABELS:]).sum()),
                    TEST_LABELS,
                )
                for one in tested
            ]
            add_all(scores, rng, setting, failed, flagged, tests, truth)
    return scores
