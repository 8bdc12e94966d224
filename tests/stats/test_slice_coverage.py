"""A quick run of benchmarks/coverage/slices.py. Bounds allow three standard errors."""

from benchmarks.coverage import slices

RUNS = 30


def test_a_slices_own_labels_hold_its_rate_and_the_whole_tests_numbers_do_not():
    found = slices.simulated(RUNS).summaries()
    assert found.pop(slices.WHOLE_TEST).mean < 0.8
    assert len(found) == 9
    for summary in found.values():
        trials = summary.runs * len(summary.holds)
        assert summary.mean >= 0.95 - 3 * (0.95 * 0.05 / trials) ** 0.5, summary.method
        assert 0 < summary.width < 0.7, summary.method


def test_slices_that_are_alike_seldom_differ_beyond_chance_and_one_that_is_not_does():
    *alike, unlike = slices.findings(RUNS).values()
    assert sum(alike) / len(alike) <= 0.05
    assert unlike > 0.3
