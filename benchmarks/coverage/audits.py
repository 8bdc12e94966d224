"""Ranges that come from audits, on generated judges."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import expit, logit, ndtri

from benchmarks.coverage.counts import drawn_test, flag_rate
from benchmarks.coverage.scoring import BASELINE, Range, Scores
from truerate import audited_rate, corrected_rate, plan_audit
from truerate.stats import (
    AuditCounts,
    Signals,
    Stratum,
    VerdictClass,
    carried_gain,
    carried_rate,
    design_audit,
    difference_given,
    share,
    shift,
)
from truerate.stats.grading import CAUTION

SAMPLED = 5000
TEST_LABELS = 30
JUDGES = [(0.85, 0.85), (0.92, 0.92), (0.9, 0.98)]
SETTINGS = list(product([0.02, 0.05, 0.15], JUDGES, [100, 300]))


@dataclass(frozen=True)
class Judged:
    failed: np.ndarray
    flagged: np.ndarray
    suspicion: np.ndarray

    def signals(self, suspicion=None):
        sides = np.where(self.flagged, VerdictClass.FLAGGED, VerdictClass.PASSED)
        return Signals(sides, self.suspicion if suspicion is None else suspicion)


def scored(rng, failed, catches, agrees):
    """A judge whose verdict is the sign of a normal score. The score is its graded signal."""
    score = rng.normal(np.where(failed, ndtri(catches), -ndtri(agrees)))
    return Judged(failed, score > 0, score)


def verdict_audit(rng, test, rate, catches, agrees, budget):
    """An audit planned from `test`, and the failure rate of the sample that it was drawn from."""
    cells = [rate * catches, (1 - rate) * (1 - agrees), rate * (1 - catches), (1 - rate) * agrees]
    drawn = rng.multinomial(SAMPLED, cells).reshape(2, 2)
    plan = plan_audit(**test, flagged=int(drawn[0].sum()), sampled=SAMPLED, budget=budget)
    flagged, passed = (
        Stratum(bad + good, labels, int(rng.hypergeometric(bad, good, labels)))
        for (bad, good), labels in zip(drawn.tolist(), plan, strict=True)
    )
    return AuditCounts((flagged,), (passed,)), drawn[:, 0].sum() / SAMPLED


def designed_audit(rng, sample, known, reveal, budget, caution=CAUTION):
    audit = designed_counts(rng, sample, known, reveal, budget, caution)
    return audited_rate(audit.rest + audit.flagged)


def designed_counts(rng, sample, known, reveal, budget, caution=CAUTION):
    """An audit whose planner sees `reveal` of each trace's suspicion."""
    signals = [judged.signals(reveal(judged.suspicion)) for judged in (sample, known)]
    design = design_audit(*signals, known.failed, budget, caution)
    bad = np.bincount(design.stratum_of, sample.failed).astype(int)
    found = rng.hypergeometric(bad, np.array(design.sizes) - bad, design.labels).tolist()
    strata = tuple(map(Stratum, design.sizes, design.labels, found))
    passed = design.sides.count(VerdictClass.PASSED)
    return AuditCounts(strata[passed:], strata[:passed])


def no_signal(suspicion):
    return np.full(len(suspicion), np.nan)


def by_verdict(runs, peers=None):
    rng, scores = np.random.default_rng(5), Scores()
    for setting in SETTINGS:
        rate, (catches, agrees), budget = setting
        flags = flag_rate(rate, catches, agrees)
        for _ in range(runs):
            test = drawn_test(rng, catches, agrees, TEST_LABELS)
            audit, own = verdict_audit(rng, test, rate, catches, agrees, budget)
            scores.add("truerate", setting, audited_rate(audit.flagged + audit.rest), rate, own)
            if peers:
                sample = scored(rng, rng.random(SAMPLED) < rate, catches, agrees)
                failed, flagged, own = sample.failed, sample.flagged, sample.failed.mean()
                risk = rate * np.where(flagged, catches / flags, (1 - catches) / (1 - flags))
                active = peers.active_range(rng, failed, flagged, risk, budget)
                scores.add(
                    BASELINE, setting, peers.ppi_range(rng, failed, flagged, budget), rate, own
                )
                scores.add("active sampling, told the truth (glide-py)", setting, active, rate, own)
    return scores


def by_signal(runs, peers=None):
    rng, scores = np.random.default_rng(6), Scores()
    methods = {
        "verdict alone": (no_signal, CAUTION),
        "exact score": (lambda score: score, CAUTION),
        "exact score, caution 0": (lambda score: score, 0.0),
        "noisy score on 5 levels": (
            lambda score: np.digitize(score + rng.normal(0, 0.5, len(score)), [-2, -1, 1, 2]) * 1.0,
            CAUTION,
        ),
        "worthless signal": (lambda score: rng.random(len(score)), CAUTION),
    }
    for setting in SETTINGS:
        rate, (catches, agrees), budget = setting
        gap, middle = ndtri(catches) + ndtri(agrees), (ndtri(catches) - ndtri(agrees)) / 2
        for _ in range(runs):
            known = scored(rng, np.arange(2 * TEST_LABELS) < TEST_LABELS, catches, agrees)
            sample = scored(rng, rng.random(SAMPLED) < rate, catches, agrees)
            found = {
                method: designed_audit(rng, sample, known, reveal, budget, caution)
                for method, (reveal, caution) in methods.items()
            }
            if peers:
                risk = expit(logit(rate) + gap * (sample.suspicion - middle))
                found[BASELINE] = peers.ppi_range(rng, sample.failed, sample.flagged, budget)
                found["PPI++ on the true risk (glide-py)"] = peers.ppi_range(
                    rng, sample.failed, risk, budget
                )
            for method, ranged in found.items():
                scores.add(method, setting, ranged, rate, sample.failed.mean())
    return scores


def add_two_numbers(scores, setting, audit, truths):
    names = ("catches real failures", "agrees on good traces")
    for name, found, truth in zip(names, (audit.catches, audit.agrees), truths, strict=True):
        if found:
            scores.add(name, setting, found, truth)


def drifted(test, audit):
    before = share(test["caught"], test["failures"]), share(test["agreed"], test["good"])
    return any(map(shift, before, (audit.catches, audit.agrees)))


def weighted_numbers(runs, peers=None):
    rng, scores = np.random.default_rng(7), Scores()
    for setting in SETTINGS:
        rate, judge, budget = setting
        for _ in range(runs):
            audit, _ = verdict_audit(
                rng, drawn_test(rng, *judge, TEST_LABELS), rate, *judge, budget
            )
            add_two_numbers(scores, setting, audit, judge)
    return scores


# What happens to catching and agreeing between the final test and the audit.
DRIFTS = {"no drift": (0.0, 0.0), "catching fell 17": (0.17, 0.0), "agreeing fell 10": (0.0, 0.1)}


def later_estimates(runs, peers=None):
    """A new sample of 2,000, whose failure rate is half, the same as or twice the audit's."""
    rng, scores = np.random.default_rng(8), Scores()
    for (drift, fall), setting, growth in product(DRIFTS.items(), SETTINGS, [0.5, 1, 2]):
        rate, judge, budget = setting
        now = (judge[0] - fall[0], judge[1] - fall[1])
        for _ in range(runs):
            test = drawn_test(rng, *judge, TEST_LABELS)
            audit, _ = verdict_audit(rng, test, rate, *now, budget)
            flagged = int(rng.binomial(2000, flag_rate(rate * growth, *now)))
            by_test = corrected_rate(**test, flagged=flagged, sampled=2000)
            by_audit = carried_rate([audit], flagged=flagged, sampled=2000)
            if by_audit.says_nothing and not drifted(test, audit):
                by_audit = by_test
            for source, found in (("final test", by_test), (f"audit of {budget}", by_audit)):
                scores.add(f"{drift}: {source}", (setting, growth), found, rate * growth)
    return scores


def later_differences(runs, peers=None):
    """Two new samples of 2,000. The second has half, the same or twice the first's failure rate."""
    rng, scores = np.random.default_rng(11), Scores()
    for setting, growth in product(SETTINGS, [0.5, 1, 2]):
        rate, judge, budget = setting
        for _ in range(runs):
            test = drawn_test(rng, *judge, TEST_LABELS)
            audit, _ = verdict_audit(rng, test, rate, *judge, budget)
            flags = rng.binomial(2000, flag_rate(rate * np.array([1, growth]), *judge)).tolist()
            found = difference_given(*(share(one, 2000) for one in flags), carried_gain([audit]))
            change = Range(found.change, found.low, found.high)
            scores.add("truerate", (setting, growth), change, rate * (growth - 1))
    return scores


def drift_alarms(runs):
    """The share of audits that say `drifted`, by what really happened and the audit's labels."""
    rng, alarms = np.random.default_rng(9), {}
    drifts = DRIFTS | {"catching fell 40": (0.4, 0.0), "agreeing fell 25": (0.0, 0.25)}
    for (drift, fall), (rate, judge, budget) in product(drifts.items(), SETTINGS):
        for _ in range(runs):
            test = drawn_test(rng, *judge, TEST_LABELS)
            now = (judge[0] - fall[0], judge[1] - fall[1])
            audit, _ = verdict_audit(rng, test, rate, *now, budget)
            alarms.setdefault((drift, budget), []).append(drifted(test, audit))
    return {case: float(np.mean(said)) for case, said in alarms.items()}
