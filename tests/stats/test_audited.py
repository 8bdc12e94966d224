import numpy as np
import pytest

from truerate import audited_rate, plan_audit
from truerate.errors import BadInput
from truerate.stats import (
    AuditCounts,
    Shift,
    Signals,
    Stratum,
    VerdictClass,
    carried_rate,
    design_audit,
    likely_rate,
    margins,
    plan_margin,
    share,
    shift,
)

TEST = {"caught": 22, "failures": 25, "agreed": 46, "good": 50}
AUDIT = AuditCounts((Stratum(600, 100, 40),), (Stratum(4400, 200, 1),))


def limits(found):
    return found.low, found.high


def test_the_rate_is_the_plain_weighted_mean():
    assert audited_rate([(600, 40, 14), (4400, 60, 3)]).rate == pytest.approx(0.086)


@pytest.mark.parametrize("failures", [0, 1, 5, 50, 100])
def test_one_stratum_has_nearly_jeffreys_limits(failures):
    jeffreys = margins(failures, 100)
    expected = (jeffreys.rate - jeffreys.below, jeffreys.rate + jeffreys.above)
    assert limits(audited_rate([(5000, 100, failures)])) == pytest.approx(expected, abs=0.002)


def test_cutting_a_stratum_into_equal_parts_changes_nothing():
    for failures in (0, 2):
        whole = audited_rate([(4000, 80, 4 * failures)])
        assert limits(audited_rate([(1000, 20, failures)] * 4)) == pytest.approx(limits(whole))


def test_labelling_the_whole_sample_leaves_the_samples_own_error():
    found = audited_rate([(100, 100, 100), (900, 900, 0)])
    assert limits(found) == pytest.approx(limits(share(100, 1000)), abs=0.002)


def test_a_fully_labelled_sample_in_groups_is_worth_fewer_traces():
    grouped = audited_rate([(100, 100, 80), (900, 900, 20)], design_effect=4)
    assert limits(grouped) == pytest.approx(limits(audited_rate([(25, 25, 20), (225, 225, 5)])))


def test_the_range_covers_skipped_traces_both_ways():
    found = audited_rate([(600, 30, 10, 10), (4400, 55, 1, 5)])
    assert found.rate == audited_rate([(600, 30, 10), (4400, 55, 1)]).rate
    assert found.low == pytest.approx(audited_rate([(600, 40, 10), (4400, 60, 1)]).low, abs=0.002)
    assert found.high == pytest.approx(audited_rate([(600, 40, 20), (4400, 60, 6)]).high, abs=0.002)


def test_a_stratum_with_no_label_could_hold_anything():
    found = audited_rate([(500, 50, 25), (500, 0, 0), (0, 0, 0)])
    assert found.low < 0.25 and found.high > 0.75


@pytest.mark.parametrize(
    ("strata", "named"),
    [
        ([], "at least one labelled"),
        ([(10, 11, 0)], "labelled of stratum 1"),
        ([(10, 5, 1), (10, 5, 6)], "failures of stratum 2"),
        ([(10, 5)], "stratum 1 must be"),
        ((10, 5, 1), "stratum 1 must be"),
    ],
)
def test_impossible_strata_are_named(strata, named):
    with pytest.raises(BadInput, match=named):
        audited_rate(strata)


@pytest.mark.parametrize(
    ("flagged", "budget", "expected"),
    [(0, 50, (0, 50)), (500, 50, (50, 0)), (3, 400, (3, 397)), (100, 9999, (100, 400))],
)
def test_a_plan_never_asks_for_traces_that_are_not_there(flagged, budget, expected):
    assert plan_audit(**TEST, flagged=flagged, sampled=500, budget=budget) == expected


def test_a_test_with_no_miss_still_sends_labels_to_passed_traces():
    perfect = {"caught": 30, "failures": 30, "agreed": 28, "good": 30}
    assert plan_audit(**perfect, flagged=550, sampled=5000, budget=100).passed > 30


@pytest.mark.parametrize("budget", [1, -5, 2.5])
def test_an_impossible_budget_is_named(budget):
    with pytest.raises(BadInput, match=r"^budget"):
        plan_audit(**TEST, flagged=100, sampled=500, budget=budget)


@pytest.mark.parametrize("budget", [6, 40, 300, 5000])
def test_graded_strata_spend_the_budget_and_never_mix_verdicts(budget):
    rng = np.random.default_rng(0)
    sides = rng.choice(list(VerdictClass), 2000, p=[0.85, 0.02, 0.13])
    suspicion = np.where(rng.random(2000) < 0.1, np.nan, rng.random(2000))
    nothing = Signals(np.array([], dtype=int), np.array([]))
    design = design_audit(Signals(sides, suspicion), nothing, np.array([], dtype=bool), budget)
    assert np.array_equal(np.array(design.sides)[design.stratum_of], sides)
    assert np.bincount(design.stratum_of).tolist() == list(design.sizes)
    assert sum(design.labels) == min(budget, 2000)
    assert all(2 <= n <= size for n, size in zip(design.labels, design.sizes, strict=True))


def test_a_weighted_number_counts_each_label_for_the_traces_it_stands_for():
    catches = AUDIT.catches
    assert (catches.count, catches.total) == (40, 41)
    assert catches.rate == pytest.approx(240 / 262)
    assert AuditCounts((Stratum(9, 3, 0),), (Stratum(9, 3, 0),)).catches is None


def test_only_a_change_beyond_chance_is_a_shift():
    assert shift(share(46, 50), share(42, 50)) is None
    assert shift(share(46, 50), share(25, 50)) is Shift.LOWER
    assert shift(share(25, 50), share(46, 50)) is Shift.HIGHER


def test_a_sample_like_the_audited_one_gets_the_audited_rate():
    assert carried_rate([AUDIT], flagged=240, sampled=2000).rate == pytest.approx(262 / 5000)


def test_a_second_audit_narrows_later_estimates():
    one, two = (carried_rate([AUDIT] * count, flagged=300, sampled=2000) for count in (1, 2))
    assert one.low < two.low < two.rate < two.high < one.high


def test_a_sample_that_contradicts_the_audit_rules_nothing_out():
    found = carried_rate([AUDIT], flagged=5, sampled=2000)
    assert found.contradicted and limits(found) == (0, 1)


def test_following_a_plan_gives_about_the_margin_asked_for():
    plan = plan_margin(**TEST, rate=0.05, margin=0.02)
    audit, rng = plan.by_audit, np.random.default_rng(0)
    caught, missed, flags = 0.05 * 0.88, 0.05 * 0.12, 0.05 * 0.88 + 0.95 * 0.08
    sides = [(flags, audit.flagged_labels, caught), (1 - flags, audit.passed_labels, missed)]
    margins_found = []
    for _ in range(200):
        found = audited_rate((audit.sampled * w, n, rng.binomial(n, f / w)) for w, n, f in sides)
        margins_found.append((found.high - found.low) / 2)
    assert np.mean(margins_found) == pytest.approx(0.02, rel=0.1)
    assert audit.labels < plan.by_final_test.labels


def test_a_margin_out_of_reach_has_no_plan():
    plan = plan_margin(caught=5, failures=10, agreed=4, good=10, rate=0.4, margin=0.001)
    assert (plan.by_audit, plan.by_final_test) == (None, None)


def test_the_rate_to_plan_on_is_near_the_corrected_one_and_never_zero():
    assert likely_rate(**TEST, flagged=100, sampled=500) == pytest.approx(0.14, abs=0.015)
    assert likely_rate(**TEST, flagged=30, sampled=500) > 0.005
