"""The ranges of slices, with a judge that errs differently in each, and "beyond chance"."""

import json
from collections import Counter
from dataclasses import replace

import numpy as np

from benchmarks.coverage import real
from benchmarks.coverage.audits import Judged, scored
from benchmarks.coverage.scoring import Scores
from truerate import audited_rate, corrected_rate
from truerate.estimates import PartRate
from truerate.estimates.slices import as_slices
from truerate.labels import TEST_LABELS_A_CLASS
from truerate.samples import Counts
from truerate.stats import (
    CARRIED_STRETCH,
    LABELS_FOR_A_SLICE,
    AuditCounts,
    Ranged,
    Stratum,
    VerdictClass,
    better_than_chance,
    carried_rate,
    design_any,
    design_audit,
    design_by_slice,
    effective_worths,
    share,
    thinly_labelled,
    verdict_risks,
    widened,
)

SAMPLED = 2000
SHARES = np.array([0.4, 0.25, 0.15, 0.12, 0.08])
# For each slice: its failure rate, catch rate and agreement on good traces.
WORLDS = {
    "rare failures": [
        *((0.02, 0.95, 0.97), (0.03, 0.9, 0.9), (0.05, 0.6, 0.98)),
        *((0.02, 0.85, 0.8), (0.1, 0.4, 0.95)),
    ],
    "common failures": [
        *((0.15, 0.92, 0.92), (0.3, 0.5, 0.95), (0.1, 0.95, 0.75)),
        *((0.5, 0.8, 0.9), (0.2, 0.2, 0.9)),
    ],
}
WHOLE_TEST = "the whole test's numbers, which truerate never uses"


def generated(world):
    rng = np.random.default_rng(20)
    return [scored(rng, rng.random(100_000) < rate, *judge) for rate, *judge in world]


def simulated(runs, peers=None):
    return _study({name: generated(world) for name, world in WORLDS.items()}, runs, (75, 150))


def resampled(runs, peers, folder, name):
    """nq301 is sliced by its question's first word, and llmbar by its subset."""
    rows = [json.loads(line) for line in (folder / name / "data.jsonl").read_bytes().splitlines()]
    kinds = [row["meta"]["subset"] if name == "llmbar" else row["input"].split()[0] for row in rows]
    large = [kind for kind, _ in Counter(kinds).most_common(len(SHARES) - 1)]
    slice_of = np.array([large.index(kind) if kind in large else len(large) for kind in kinds])
    worlds = {
        number: [_taken(judged, slice_of == one) for one in range(len(SHARES))]
        for number, judged in enumerate(real.recorded(folder, name)[0])
    }
    return _study(worlds, runs, (150,))


def _study(worlds, runs, budgets):
    rng, scores = np.random.default_rng(21), Scores()
    for name, world in worlds.items():
        truths = [one.failed.mean() for one in world]
        for run in range(runs):
            slice_of = np.sort(rng.choice(len(SHARES), SAMPLED, p=SHARES))
            sample = _joined([_drawn(rng, w, (slice_of == at).sum()) for at, w in enumerate(world)])
            tests = [_test(rng, one) for one in world]
            known = _joined(tests)
            found = {"one audit, drawn without slices": _plain_audit(rng, sample, known)}
            found["weekly labels"] = _weekly(rng, sample)
            for budget in budgets:
                method = f"audit by slice, {budget // len(SHARES)} labels a slice"
                found[method], whole = _sliced_audit(rng, sample, slice_of, known, budget)
                scores.add(
                    "the whole, from an audit by slice", (name, budget), whole, SHARES @ truths
                )
            for at, truth in enumerate(truths):
                mine, setting = slice_of == at, (name, at)
                for kind, weights in found.items():
                    if audit := _pooled(_taken(sample, mine), weights[mine]):
                        scores.add(kind, setting, audited_rate(audit.flagged + audit.rest), truth)
                if audit and run % 2:
                    _add_from_audit(
                        scores, setting, audit, world[at], _drawn(rng, world[at], mine.sum())
                    )
                flags = {"flagged": int(sample.flagged[mine].sum()), "sampled": int(mine.sum())}
                for kind, test in (("its own test labels", tests[at]), (WHOLE_TEST, known)):
                    if rate := _corrected(test, flags):
                        scores.add(kind, setting, rate, truth)
    add_any_failure(scores, worlds, runs // 3)
    return scores


def add_any_failure(scores, worlds, runs):
    """Two independent modes. The second is as the first is in the slice before."""
    rng, risks = np.random.default_rng(23), [verdict_risks(32, 40, 36, 40, 0.2)] * 2
    for name, world in worlds.items():
        modes = world, [world[-1], *world[:-1]]
        truths = 1 - np.prod([[1 - one.failed.mean() for one in mode] for mode in modes], axis=0)
        for _ in range(runs):
            slice_of = np.sort(rng.choice(len(SHARES), SAMPLED, p=SHARES))
            first, second = (
                _joined([_drawn(rng, w, (slice_of == at).sum()) for at, w in enumerate(mode)])
                for mode in modes
            )
            flags = np.column_stack([first.flagged, second.flagged])
            weights = _weights(rng, design_any(flags * VerdictClass.FLAGGED, risks, 200))
            either = Judged(first.failed | second.failed, flags.any(axis=1), first.suspicion)
            for at, truth in enumerate(truths):
                if audit := _pooled(_taken(either, slice_of == at), weights[slice_of == at]):
                    found = audited_rate(audit.flagged + audit.rest)
                    scores.add("any failure, sliced afterwards", (name, at), found, truth)


def _add_from_audit(scores, setting, audit, world, later):
    truths = world.flagged[world.failed].mean(), 1 - world.flagged[~world.failed].mean()
    for number, truth, name in zip((audit.catches, audit.agrees), truths, "ca", strict=True):
        if number:
            scores.add("its two numbers, from its audit", (*setting, name), number, truth)
    found = carried_rate([audit], flagged=int(later.flagged.sum()), sampled=len(later.flagged))
    found = widened(Ranged(found.rate, found.low, found.high), CARRIED_STRETCH)
    # A contradiction, or a range of 0 to 1, is shown as no rate.
    if (found.low, found.high) != (0, 1):
        scores.add("later traffic, from its audit", setting, found, world.failed.mean())


def _taken(judged, rows):
    return Judged(judged.failed[rows], judged.flagged[rows], judged.suspicion[rows])


def _drawn(rng, judged, size):
    return _taken(judged, rng.integers(len(judged.failed), size=size))


def _joined(parts):
    return Judged(*(np.concatenate([vars(one)[name] for one in parts]) for name in vars(parts[0])))


def _test(rng, judged):
    """From 8 to 30 labels of each class."""
    first = _taken(judged, slice(20_000))
    rows = (np.flatnonzero(first.failed == label) for label in (True, False))
    sizes = rng.integers(TEST_LABELS_A_CLASS, 31, size=2)
    return _taken(first, np.concatenate(list(map(rng.choice, rows, sizes))))


def _corrected(test, flags):
    counts = {
        "caught": int((test.failed & test.flagged).sum()),
        "failures": int(test.failed.sum()),
        "agreed": int((~test.failed & ~test.flagged).sum()),
        "good": int((~test.failed).sum()),
    }
    if not better_than_chance(**counts):
        return None
    found = corrected_rate(**counts, **flags)
    return found if found.method == "fieller_mover" else None


def _weights(rng, design):
    """What each trace stands for if it is drawn, and otherwise 0."""
    weights = np.zeros(len(design.stratum_of))
    for stratum, (size, labels) in enumerate(zip(design.sizes, design.labels, strict=True)):
        rows = rng.choice(np.flatnonzero(design.stratum_of == stratum), labels, replace=False)
        weights[rows] = size / max(labels, 1)
    return weights


def _plain_audit(rng, sample, known):
    """Its strata follow the judge's score, so the labels of one verdict have unequal weights."""
    return _weights(rng, design_audit(sample.signals(), known.signals(), known.failed, 200))


def _weekly(rng, sample):
    """Four weeks that are labelled unevenly, with flagged traces three times as likely."""
    appeal = np.where(sample.flagged, 3, 1) * rng.choice([0.5, 1, 1, 2], len(sample.failed))
    chance = appeal * 200 / appeal.sum()
    return (rng.random(len(chance)) < chance) / chance


def _sliced_audit(rng, sample, slice_of, known, budget):
    sides = sample.signals().sides, known.signals().sides
    design = design_by_slice(slice_of, *sides, known.failed, budget)
    weights = _weights(rng, design)
    failures = np.bincount(design.stratum_of, sample.failed & (weights > 0))
    return weights, audited_rate(
        map(thinly_labelled, map(Stratum, design.sizes, design.labels, failures))
    )


def _pooled(part, weights):
    """As audits/parts.py pools a slice's labels. None where it gives no rate."""
    sides = []
    for verdict in (True, False):
        size, drawn = (part.flagged == verdict).sum(), (part.flagged == verdict) & (weights > 0)
        if size and not drawn.any():
            return None
        worths = np.array(effective_worths(weights[drawn].tolist()))
        failures = worths[part.failed[drawn]].sum()
        labels = failures + worths[~part.failed[drawn]].sum()
        sides.append(
            (thinly_labelled(Stratum(int(size), float(labels), float(failures))),) if size else ()
        )
    return AuditCounts(*sides) if (weights > 0).sum() >= LABELS_FOR_A_SLICE else None


def findings(runs):
    """For each kind of table, how often it says that some slice differs beyond chance."""
    rng, said = np.random.default_rng(22), {}
    for count, rate in ((2, 0.3), (5, 0.05), (5, 0.3), (20, 0.3), (50, 0.3)):
        # The rates are equal. The judge is not, so only a finding about a rate is false.
        judges = [(rng.uniform(0.4, 0.95), rng.uniform(0.8, 0.98)) for _ in range(count)]
        tables = (
            _table([_audited(rng, rate, *judge) for judge in judges])
            for _ in range(max(1, runs * 5 // max(count, 5)))
        )
        said[f"{count} audited slices, all at {rate:.0%}"] = _share_with(tables, "differs")
    for count in (2, 5, 20):
        tables = (_table([_tested(rng) for _ in range(count)]) for _ in range(runs))
        kind = f"{count} tested slices, alike in rate and in both numbers"
        said[kind] = _share_with(tables, "differs", "catches_differs", "agrees_differs")
    tables = (
        _table([_audited(rng, rate, 0.85, 0.92) for rate in (0.1, 0.1, 0.1, 0.1, 0.4)])
        for _ in range(runs)
    )
    said["a real difference: one of 5 audited slices at 40%, the rest at 10%"] = _share_with(
        tables, "differs"
    )
    return said


def _share_with(tables, *columns):
    return np.mean([any(getattr(s, one) for s in table for one in columns) for table in tables])


def _table(parts):
    keys = [(str(number),) for number in range(len(parts))]
    return as_slices(["slice"], keys, 0, dict(zip(keys, parts, strict=True)))


def _part(found):
    return PartRate(400, Counts(400, 0, 0), None, found.rate, found.low, found.high)


def _audited(rng, rate, catches, agrees):
    cells = [rate * catches, (1 - rate) * (1 - agrees), rate * (1 - catches), (1 - rate) * agrees]
    strata = []
    for (bad, good), most in zip(rng.multinomial(400, cells).reshape(2, 2), (10, 20), strict=True):
        labels = min(most, bad + good)
        strata.append((bad + good, labels, rng.hypergeometric(bad, good, labels) if labels else 0))
    return _part(audited_rate(thinly_labelled(Stratum(*one)) for one in strata))


def _tested(rng):
    caught, agreed = rng.binomial(30, 0.85, size=2).tolist()
    flagged = int(rng.binomial(400, 0.2 * 0.85 + 0.8 * 0.15))
    found = corrected_rate(
        caught=caught, failures=30, agreed=agreed, good=30, flagged=flagged, sampled=400
    )
    return replace(_part(found), catches=share(caught, 30), agrees=share(agreed, 30))
