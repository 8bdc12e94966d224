import numpy as np
import pytest

from truerate.stats import corrected_rate, rate_difference, share

TEST = {"caught": 22, "failures": 25, "agreed": 46, "good": 50}


def test_a_difference_is_clear_where_the_two_ranges_overlap():
    before = corrected_rate(**TEST, flagged=120, sampled=1000)
    after = corrected_rate(**TEST, flagged=200, sampled=1000)
    found = rate_difference(share(120, 1000), share(200, 1000), **TEST)
    assert after.low < before.high
    assert found.change == pytest.approx(after.rate - before.rate)
    assert 0.05 < found.low < found.change < found.high < 0.16


def test_swapping_the_samples_mirrors_the_range():
    one = rate_difference(share(30, 300), share(9, 50), **TEST)
    other = rate_difference(share(9, 50), share(30, 300), **TEST)
    assert (one.low, one.high) == pytest.approx((-other.high, -other.low))


def test_equal_samples_with_no_flags_still_have_a_range():
    found = rate_difference(share(0, 100), share(0, 100), **TEST)
    assert found.low < found.change == 0 < found.high


def test_a_judge_no_better_than_chance_says_nothing():
    found = rate_difference(share(1, 99), share(50, 99), caught=5, failures=10, agreed=5, good=10)
    assert (found.low, found.high) == (-1, 1)


@pytest.mark.parametrize("rates", [(0.05, 0.05), (0.05, 0.1), (0.4, 0.1)])
@pytest.mark.parametrize("labels, sampled", [(10, 100), (25, 5000), (200, 1000)])
def test_the_range_holds_the_true_difference(rates, labels, sampled):
    random, held = np.random.default_rng(0), []
    for _ in range(1000):
        first, second = (share(random.binomial(sampled, 0.1 + 0.8 * r), sampled) for r in rates)
        caught, agreed = random.binomial(labels, 0.9, 2)
        found = rate_difference(
            first, second, caught=caught, failures=labels, agreed=agreed, good=labels
        )
        held.append(found.low <= rates[1] - rates[0] <= found.high)
    assert np.mean(held) >= 0.93
