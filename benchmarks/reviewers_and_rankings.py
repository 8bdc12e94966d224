"""On generated labels: how often alpha's range holds, and how often `compare` parts equal judges.

Run: python -m benchmarks.reviewers_and_rankings
"""

import numpy as np

from truerate.stats import krippendorffs_alpha, p_against_best

ALPHA_RUNS, RANKING_RUNS = 2000, 400
random = np.random.default_rng(0)


def in_groups(chance: float, groups: int, size: int, columns: int) -> np.ndarray:
    """One row a trace. Half of the draws repeat their group's."""
    shared = np.repeat(random.random((groups, columns)), size, axis=0)
    own = random.random(shared.shape)
    return np.where(random.random(shared.shape) < 0.5, shared, own) < chance


def alpha_held(groups: int, size: int, fails: float, errs: float) -> float:
    """Four reviewers, each of whom labels a random 60% of the traces."""
    says_fail = fails * (1 - errs) + (1 - fails) * errs
    true = 1 - errs * (1 - errs) / (says_fail * (1 - says_fail))
    held = []
    for _ in range(ALPHA_RUNS):
        said = in_groups(fails, groups, size, 1) ^ in_groups(errs, groups, size, 4)
        seen = random.random(said.shape) < 0.6
        votes = (said & seen).sum(axis=1), (~said & seen).sum(axis=1)
        if found := krippendorffs_alpha(zip(np.arange(len(said)) // size, *votes, strict=True)):
            held.append(found.low <= true <= found.high)
    return float(np.mean(held))


def equals_parted(judges: int, groups: int, size: int) -> float:
    parted = 0
    for _ in range(RANKING_RUNS):
        parts = in_groups(0.85, groups, size, judges).reshape(groups, size, judges).sum(axis=1)
        parted += min(p_against_best(parts.tolist(), int(parts.sum(axis=0).argmax()))) < 0.05
    return parted / RANKING_RUNS


if __name__ == "__main__":
    for groups, size in ((30, 1), (200, 1), (12, 8), (60, 5)):
        for fails, errs in ((0.5, 0.1), (0.1, 0.1), (0.3, 0.02)):
            held = alpha_held(groups, size, fails, errs)
            print(f"alpha, {groups} groups of {size}, {fails:.0%} fail, {errs:.0%} err: {held:.1%}")
    for judges, groups, size in ((3, 60, 1), (5, 20, 5), (20, 100, 2)):
        parted = equals_parted(judges, groups, size)
        print(f"{judges} equal judges, {groups} groups of {size}: one called worse in {parted:.1%}")
