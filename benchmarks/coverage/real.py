"""The same ranges on real judges' recorded verdicts, resampled from public labelled data."""

import json
from dataclasses import replace
from itertools import product

import numpy as np

from benchmarks.coverage.audits import (
    SAMPLED,
    TEST_LABELS,
    Judged,
    add_two_numbers,
    designed_audit,
    designed_counts,
    no_signal,
)
from benchmarks.coverage.counts import RUNS_FOR_EACH_JUDGY_RUN, add_judgy
from benchmarks.coverage.scoring import BASELINE, Scores
from truerate import audited_rate, corrected_rate
from truerate.stats import design_effect

JUDGES = {
    "nq301": ["gpt-4", "text-davinci-003", "bem"],
    "llmbar": ["GPT-4/Metrics_Reference", "GPT-4/Vanilla", "GPT-4/Vanilla_NoRules"],
}


def recorded(folder, name):
    """Each judge's verdicts, with the other two judges' votes as its signal, and the groups."""
    rows = [json.loads(line) for line in (folder / name / "data.jsonl").read_bytes().splitlines()]
    failed = np.array([row["human"] == "fail" for row in rows])
    flags = np.array(
        [[row["judges"][j]["verdict"] == "fail" for row in rows] for j in JUDGES[name]]
    )
    groups = np.unique([row["group"] for row in rows], return_inverse=True)[1]
    return [Judged(failed, mine, (flags.sum(axis=0) - mine) * 1.0) for mine in flags], groups


def corrected(runs, peers, folder, name):
    """Whole groups are drawn, for the test and the sample alike. The truth is the file's rate."""
    rng, scores = np.random.default_rng(10), Scores()
    judges, groups = recorded(folder, name)
    for setting in product(range(len(judges)), [20, 60], [100, 500]):
        judged = judges[setting[0]]
        failed, flagged = judged.failed, judged.flagged
        pairs = [(failed, failed & flagged), (~failed, ~failed & ~flagged), (groups >= 0, flagged)]
        tallies = [np.array([np.bincount(groups, part) for part in pair]).T for pair in pairs]
        for run in range(runs):
            test, sample = (rng.integers(groups.max() + 1, size=size) for size in setting[1:])
            plain, effective = [], []
            for tally, drawn in zip(tallies, (test, test, sample), strict=True):
                total, hits = tally[drawn].sum(axis=0).astype(int).tolist()
                effect = design_effect(tally[drawn].tolist())
                plain += [hits, total]
                effective += [hits / effect, total / effect]
            if 0 in plain[1::2]:
                continue
            names = ("caught", "failures", "agreed", "good", "flagged", "sampled")
            found = corrected_rate(**dict(zip(names, effective, strict=True)))
            scores.add("truerate", setting, found, failed.mean())
            if peers and run % (RUNS_FOR_EACH_JUDGY_RUN // 20) == 0:
                found = peers.judgy_range(**dict(zip(names, plain, strict=True)))
                add_judgy(scores, setting, found, failed.mean())
    return scores


def audits(runs, peers, folder, name):
    """Rows are drawn by class, to give failure rates of 5% and 15% and the file's own."""
    rng, scores = np.random.default_rng(11), Scores()
    judges, _ = recorded(folder, name)

    def resampled(judged, failed):
        bad, good = (rng.choice(np.flatnonzero(judged.failed == c), len(failed)) for c in (1, 0))
        rows = np.where(failed, bad, good)
        return Judged(failed, judged.flagged[rows], judged.suspicion[rows])

    for setting in product(range(len(judges)), [0.05, 0.15, judges[0].failed.mean()], [100, 300]):
        judge, rate, budget = setting
        for _ in range(runs):
            known = resampled(judges[judge], np.arange(2 * TEST_LABELS) < TEST_LABELS)
            sample = resampled(judges[judge], rng.random(SAMPLED) < rate)
            found = {
                "verdict alone": designed_audit(rng, sample, known, no_signal, budget),
                "with two more judges' votes": designed_audit(rng, sample, known, np.copy, budget),
            }
            if peers:
                found[BASELINE] = peers.ppi_range(rng, sample.failed, sample.flagged, budget)
                found["PPI++ on all three votes (glide-py)"] = peers.ppi_range(
                    rng, sample.failed, (sample.flagged + sample.suspicion) / 3, budget
                )
            for method, ranged in found.items():
                scores.add(method, setting, ranged, rate, sample.failed.mean())
    return scores


def grouped_audits(runs, peers, folder, name):
    """A sample of 150 whole groups, so the labels fill much of it and often share a group."""
    rng, scores = np.random.default_rng(12), Scores()
    judges, groups = recorded(folder, name)
    rows_of = [np.flatnonzero(groups == group) for group in range(groups.max() + 1)]
    for setting in product(range(len(judges)), [100, 300]):
        judged = judges[setting[0]]
        failed, flagged = judged.failed, judged.flagged
        for _ in range(runs):
            drawn = [rows_of[group] for group in rng.integers(len(rows_of), size=150)]
            rows = np.concatenate(drawn)
            effect = design_effect((len(group), int(flagged[group].sum())) for group in drawn)
            sample = Judged(failed[rows], flagged[rows], judged.suspicion[rows])
            audit = designed_counts(rng, sample, judged, no_signal, setting[1])
            found = audited_rate(audit.flagged + audit.rest, design_effect=effect)
            scores.add("audited rate", setting, found, failed.mean())
            truths = flagged[failed].mean(), 1 - flagged[~failed].mean()
            add_two_numbers(scores, setting, replace(audit, design_effect=effect), truths)
    return scores
