"""The other tools, each given the same draws as truerate and called as its docs say."""

import warnings

import numpy as np
from glide.estimators import ASIMeanEstimator, PPIMeanEstimator
from glide.samplers import ActiveSampler
from judgy import estimate_success_rate

from benchmarks.coverage.scoring import Range

# judgy's default of 20,000 takes half a second a call. Fewer only blurs each limit a little.
BOOTSTRAP_DRAWS = 400


def judgy_range(*, caught, failures, agreed, good, flagged, sampled) -> Range | None:
    """None where judgy declines to answer. It counts passes, so its range is turned round."""
    labels = np.repeat([0, 1], [failures, good])
    verdicts = np.repeat([0, 1, 1, 0], [caught, failures - caught, agreed, good - agreed])
    sample = np.repeat([0, 1], [flagged, sampled - flagged])
    np.random.seed(0)
    try:
        rate, low, high = estimate_success_rate(labels, verdicts, sample, BOOTSTRAP_DRAWS)
    except (ValueError, RuntimeError):
        return None
    return Range(1 - rate, 1 - high, 1 - low)


def ppi_range(rng, failed, proxy, budget) -> Range:
    drawn = rng.choice(len(failed), budget, replace=False)
    return _glide(PPIMeanEstimator(), failed, drawn, proxy)


def ppi_difference(rng, changes, proxy, pairs) -> Range:
    """Each input's second label less its first, with the same of the verdicts as the proxy."""
    drawn = rng.choice(len(changes), pairs, replace=False)
    return _glide(PPIMeanEstimator(), changes, drawn, proxy, floor=-1.0)


def active_range(rng, failed, proxy, risk, budget) -> Range:
    """Active sampling, told each trace's true chance of being a failure."""
    spread = np.sqrt(risk * (1 - risk))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # The cap keeps every chance under 1, past which the sampler takes minutes to solve.
        while spread.max() * budget > spread.sum():
            spread = np.minimum(spread, 0.95 * spread.max())
        chances, picks = ActiveSampler().sample(spread, budget, int(rng.integers(2**32)))
        return _glide(ASIMeanEstimator(), failed, np.flatnonzero(picks == 1), proxy, chances)


def _glide(estimator, failed, drawn, proxy, *more, floor=0.0) -> Range:
    if failed[drawn].min() == failed[drawn].max():
        # glide-py raises here. Its formula gives that one value, with no width.
        return Range(*[float(failed[drawn[0]])] * 3)
    labels = np.full(len(failed), np.nan)
    labels[drawn] = failed[drawn]
    found = estimator.estimate(labels, proxy.astype(float), *more).confidence_interval
    return Range(found.mean, max(floor, found.lower_bound), min(1.0, found.upper_bound))
