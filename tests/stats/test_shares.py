import pytest
from scipy.stats import binom, binomtest, chi2, fisher_exact

from truerate.errors import BadInput
from truerate.stats import design_effect, fisher_lower_p, share


@pytest.mark.parametrize(("count", "total"), [(22, 25), (46, 50), (0, 8), (8, 8), (100, 500)])
def test_the_range_is_wilsons(count, total):
    expected = binomtest(count, total).proportion_ci(method="wilson")
    found = share(count, total)
    assert (found.low, found.high) == pytest.approx(tuple(expected))


@pytest.mark.parametrize("total", [8, 20, 50])
def test_the_range_holds_near_the_ends_where_plain_wilson_dips(total):
    ranges = [share(count, total) for count in range(total + 1)]
    for truth in (0.999, 0.997, 0.99, 0.98, 0.97):
        held = [r.count for r in ranges if r.low <= truth <= r.high]
        assert binom.pmf(held, total, truth).sum() > 0.92


@pytest.mark.parametrize("hits", [1, 2])
def test_one_or_two_hits_have_the_poisson_limit(hits):
    assert share(hits, 50).low == pytest.approx(chi2.ppf(0.05, 2 * hits) / 2 / 50)


def test_a_design_effect_widens_the_range_and_keeps_the_counts():
    found = share(40, 60, design_effect=2)
    assert (found.count, found.total) == (40, 60)
    assert (found.low, found.high) == (share(20, 30).low, share(20, 30).high)


@pytest.mark.parametrize(
    ("arguments", "named"),
    [((0, 0), "total"), ((3, 2), "count"), ((-1, 2), "count"), ((1, 2, 0.5), "design_effect")],
)
def test_impossible_counts_name_the_argument(arguments, named):
    with pytest.raises(BadInput, match=f"^{named}"):
        share(*arguments)


def test_single_traces_have_no_design_effect():
    assert design_effect([(1, 1), (1, 0), (1, 1)]) == design_effect([]) == 1


def test_groups_that_act_as_one_trace_count_as_one():
    assert design_effect([(5, 5)] * 30 + [(5, 0)] * 10) == pytest.approx(5)


def test_no_misses_in_three_big_groups_are_three_traces():
    assert design_effect([(20, 20)] * 3) == 20


def test_many_well_mixed_groups_cost_little():
    assert design_effect([(4, 3), (4, 4), (4, 2), (4, 3)] * 25) < 1.05


@pytest.mark.parametrize(
    "table", [(1, 4, 3, 4), (15, 20, 48, 50), (0, 9, 0, 9), (9, 9, 2, 30), (400, 9000, 70, 1000)]
)
def test_fishers_p_matches_scipy(table):
    count, total, other, other_total = table
    expected = fisher_exact([[count, total - count], [other, other_total - other]], "less").pvalue
    assert fisher_lower_p(*table) == pytest.approx(expected)


def test_fishers_p_on_fractional_counts_lies_between_its_neighbours():
    steps = [fisher_lower_p(count / 4, 20, 18.3, 20.5) for count in range(81)]
    assert steps == sorted(steps)


def test_fishers_p_survives_huge_counts():
    assert fisher_lower_p(1e5, 1e6, 9e5, 1e6) < 1e-200
    assert fisher_lower_p(9e5, 1e6, 1e5, 1e6) == 1
