"""Every range and test on generated sessions, whose traces are alike. See docs/statistics.md."""

from collections import Counter
from functools import partial
from itertools import product

import numpy as np

from benchmarks.coverage.scoring import Range, Scores
from truerate.estimates import Flags
from truerate.estimates.correction import corrected_by_test
from truerate.estimates.repeated_traces import Repeat, corrected_with_repeats
from truerate.labels import name_groups
from truerate.stats import (
    AuditCounts,
    ClassErrors,
    Stratum,
    audited_rate,
    bunching_p,
    design_effect_of,
    likeness,
    paired_p,
    rate_difference,
    share,
    shift,
)
from truerate.validation import Judged, Outcome, measure_agreement
from truerate.validation.advice.reviewers import kappa_of
from truerate.validation.outcomes import outcome_of
from truerate.values import PassFail

ROWS = 8
# How alike a session's labels are, and the judge's errors on them.
BUNCHING = [(0, 0), (0.9, 0), (0.9, 0.9)]
SAID = (PassFail.PASS, PassFail.FAIL)


def bunched(rng, chance, sessions, alike, rows=ROWS):
    """One outcome a trace. Any two in a session have the correlation `alike`."""
    own, common = rng.random((sessions, rows)), rng.random((sessions, 1))
    return np.where(rng.random((sessions, rows)) < alike**0.5, common, own).ravel() < chance


def session_of(traces, rows=ROWS):
    return np.arange(len(traces)) // rows


def pairs(groups, hits):
    return zip(groups.tolist(), hits.tolist(), strict=True)


def judged(labels, verdicts, grouped=True):
    groups = session_of(labels, ROWS if grouped else 1).tolist()
    return [
        Judged(SAID[label], SAID[verdict], str(group))
        for label, verdict, group in zip(labels.tolist(), verdicts.tolist(), groups, strict=True)
    ]


def measured(rng, sessions, alike, errs=0.08):
    """A judge's two numbers, with groups and without."""
    labels = np.repeat(np.arange(sessions) % 2 == 0, ROWS)
    verdicts = labels ^ bunched(rng, errs, sessions, alike)
    return [measure_agreement(judged(labels, verdicts, grouped)) for grouped in (True, False)]


def audit(rng, fails, flags, labels, rows):
    """An audit's counts, with the design effect of its labels too and of its flags alone."""
    groups, strata, drawn = session_of(fails, rows), [], []
    for places, part in ((np.flatnonzero(flags), 0.4), (np.flatnonzero(~flags), 0.6)):
        chosen = rng.permutation(places)[: round(labels * part)]
        strata.append((Stratum(len(places), len(chosen), int(fails[chosen].sum())),))
        drawn += pairs(groups[chosen], fails[chosen])
    of_flags = design_effect_of(pairs(groups, flags))
    of_labels = 1 + likeness(drawn) * (rows - 1)
    return AuditCounts(*strata, max(of_flags, of_labels)), AuditCounts(*strata, of_flags)


def ranges(runs, peers=None):
    rng, scores = np.random.default_rng(11), Scores()
    for setting in product([0.15, 0.5], [0.3, 0.9], [20, 60]):
        rate, alike, sessions = setting
        chance = 0.9 * rate + 0.1 * (1 - rate)
        by_chance = rate * chance + (1 - rate) * (1 - chance)
        kappa = (0.9 - by_chance) / (1 - by_chance)
        for _ in range(runs):
            labels, differs = (bunched(rng, one, sessions, alike) for one in (rate, 0.1))
            for name, grouped in (("kappa", True), ("kappa, groups ignored", False)):
                if found := kappa_of(judged(labels, labels ^ differs, grouped)):
                    scores.add(name, setting, Range(found.value, found.low, found.high), kappa)
            for name, rows in (("flips", ROWS), ("flips, groups ignored", 1)):
                effect = design_effect_of(pairs(session_of(differs, rows), differs))
                scores.add(name, setting, share(int(differs.sum()), len(differs), effect), 0.1)
            sides = []
            for truth in (rate, rate / 2):
                flags = bunched(rng, truth, sessions, alike) ^ bunched(rng, 0.08, sessions, alike)
                effect = design_effect_of(pairs(session_of(flags), flags))
                sides.append(share(int(flags.sum()), len(flags), effect))
            caught, agreed = rng.binomial(40, 0.92, 2).tolist()
            found = rate_difference(*sides, caught=caught, failures=40, agreed=agreed, good=40)
            scores.add("difference", setting, Range(found.change, found.low, found.high), -rate / 2)
    return scores


def audits(runs, peers=None):
    """Where failures come in sessions and the judge's errors do not, flags hide the bunching."""
    rng, scores = np.random.default_rng(12), Scores()
    for setting in product([0.1, 0.3], [0.5, 0.9], [(50, 8), (250, 8), (50, 40)], BUNCHING):
        rate, catches, (sessions, rows), (alike, errs_alike) = setting
        kind = "bunched" if alike else "not bunched"
        for _ in range(runs):
            fails = bunched(rng, rate, sessions, alike, rows)
            flags = bunched(rng, np.where(fails, catches, 0.1), sessions, errs_alike, rows)
            both = audit(rng, fails, flags, 150, rows)
            for counts, name in zip(both, (kind, f"{kind}, by flags alone"), strict=True):
                strata = counts.flagged + counts.rest
                found = audited_rate(strata, design_effect=counts.design_effect)
                scores.add(f"audited rate, {name}", setting, found, rate)
                for number, truth in ((counts.catches, catches), (counts.agrees, 0.9)):
                    if number and alike:
                        scores.add(f"two numbers, {name}", (setting, truth), number, truth)
    return scores


def duplicates(runs, peers=None):
    """Samples of 2,000 in sessions of 8, corrected by a test of 40 labels a class."""
    rng, scores, size = np.random.default_rng(14), Scores(), 2000
    tested, sessions = np.arange(80) < 40, [str(at // ROWS) for at in range(size)]
    answers = 1 / np.arange(1, 301) / np.sum(1 / np.arange(1, 301))
    for kind, (repeated, chances) in {
        "no duplicates": (0, [1.0]),
        "a quarter is one missed failure": (0.25, [1.0]),
        "an eighth is one greeting": (0.125, [1.0]),
        "a third is 300 common traces": (1 / 3, answers),
    }.items():
        for _ in range(runs):
            test = measure_agreement(judged(tested, tested ^ (rng.random(80) < 0.08), False))
            common_fails = rng.random(len(chances)) < 1 / 15
            common_flags = common_fails ^ (rng.random(len(chances)) < 0.08)
            if len(chances) == 1:
                common_fails[0], common_flags[0] = "failure" in kind, False
            truth = repeated * float(common_fails @ chances) + (1 - repeated) / 15
            common = size + rng.choice(len(chances), size, p=chances)
            content = np.where(rng.random(size) < repeated, common, np.arange(size))
            own = bunched(rng, 1 / 15, size // ROWS, 0.3) ^ (rng.random(size) < 0.08)
            flags, hashes = np.append(own, common_flags)[content], list(map(str, content.tolist()))
            names = name_groups(
                [(*keys, None, None) for keys in zip(hashes, sessions, strict=True)]
            )
            copies = Counter(zip(flags.tolist(), hashes, strict=True))
            found_repeats = [
                Repeat("fail" if flag else "pass", one, count, None)
                for (flag, one), count in copies.items()
                if count > 1
            ]
            for method, groups, repeats in (
                ("truerate", [names[one] for one in hashes], found_repeats),
                ("sessions alone", sessions, []),
            ):
                effect = design_effect_of(zip(groups, flags.tolist(), strict=True))
                counts = Flags(int(flags.sum()), 0, size, effect)
                found = corrected_with_repeats(partial(corrected_by_test, test), counts, repeats)
                scores.add(f"{kind}: {method}", kind, found, truth)
    return scores


def false_alarms(runs):
    """How often each test finds something where there is nothing. Each aims at 5% or less."""
    rng, said = np.random.default_rng(13), Counter()
    for _ in range(runs):
        tests, tunings = measured(rng, 40, 0.9), measured(rng, 45, 0.9)
        names = ("overfit", "overfit, groups ignored")
        for name, test, tuning in zip(names, tests, tunings, strict=True):
            said[name] += outcome_of(test, tuning) == Outcome.OVERFIT

        before, after = (bunched(rng, 0.15, 45, 0.9).astype(int) for _ in range(2))
        said["compare"] += paired_p((before - after).reshape(-1, ROWS).sum(axis=1).tolist()) < 0.05
        said["bunching"] += _bunching_p(rng) < 0.05

        fails = bunched(rng, 0.2, 250, 0.9)
        counts, _ = audit(rng, fails, fails ^ bunched(rng, 0.08, 250, 0.9), 150, ROWS)
        said["drift, from an audit"] += bool(
            shift(tests[0].catches, counts.catches) or shift(tests[0].agrees, counts.agrees)
        )
    return {name: count / runs for name, count in said.items()}


def _bunching_p(rng, sessions=60, kinds=4):
    """As `find_bunch` does, it takes one trace from a session."""
    labels, wrong = (bunched(rng, one, sessions, 0.9)[::ROWS] for one in (0.5, 0.2))
    kind = np.arange(sessions) % kinds

    def errors(among):
        return int(wrong[among].sum()), int(among.sum())

    return min(
        bunching_p(
            (ClassErrors(*errors(c & (kind == one)), *errors(c)) for c in (labels, ~labels)), kinds
        )
        for one in range(kinds)
    )
