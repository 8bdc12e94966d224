import runpy
from pathlib import Path

import numpy as np
import pytest

from truerate.stats import Runs, Tally, Watch, flagged_share_at_limit, sequential

DAILY = Watch(sequential.RISE_BUDGET, 365)


@pytest.fixture(scope="module")
def study():
    return runpy.run_path(Path(__file__).parents[2] / "benchmarks/alerts.py")


def runs(*counts, total=200, design_effect=1.0):
    return Runs(Tally(count, total, design_effect) for count in counts)


def test_the_budgets_leave_room_for_labels_within_five_percent():
    budgets = [value for name, value in vars(sequential).items() if name.endswith("_BUDGET")]
    assert sum(budgets) <= 0.05 - 0.015


def test_a_jump_shows_in_one_run_and_a_small_rise_over_several():
    jump = DAILY.shift(runs(*[24] * 30, 60))
    assert (jump.runs, jump.recent.rate, jump.reference, jump.is_up) == (1, 0.3, 0.12, True)
    assert DAILY.shift(runs(*[24] * 60, 33)) is None
    assert DAILY.shift(runs(*[24] * 60, *[33] * 16)).runs == 16


def test_a_fall_is_told_from_a_rise():
    assert not DAILY.shift(runs(*[60] * 10, 20)).is_up


def test_one_run_has_nothing_to_differ_from():
    assert DAILY.shift(runs(200)) is None
    assert DAILY.shift(runs()) is None


def test_grouped_traces_are_less_evidence():
    assert DAILY.shift(runs(*[24] * 30, 60, design_effect=5)) is None


def test_a_weekly_pattern_is_no_rise():
    week = [20] * 5 + [50] * 2
    assert DAILY.shift(runs(*week * 8)) is None
    assert DAILY.shift(runs(*week * 8, 120)).is_up


def test_a_few_rare_events_are_no_rise():
    assert DAILY.shift(runs(*[0] * 30, 3)) is None
    assert DAILY.shift(runs(*[0] * 30, 10)).is_up


def test_no_number_of_runs_shrinks_the_final_tests_error():
    line = flagged_share_at_limit(caught=23, failures=25, agreed=46, good=50, limit=0.1)
    expected = 0.1 * 0.92 + 0.9 * 0.08
    assert expected + 0.08 < line < expected + 0.12
    assert not DAILY.beyond(runs(*[(expected + 0.05) * 200] * 365), line).is_up
    assert DAILY.beyond(runs(*[(line + 0.05) * 200] * 16), line).is_up


@pytest.mark.parametrize("changes", [{}, {"group": 5}, {"labels": 10}])
def test_all_alerts_together_are_false_in_under_five_percent_of_years(study, changes):
    random, setting = np.random.default_rng(1), study["Setting"]("", **changes)
    assert np.mean([any(study["steady_year"](random, setting)) for _ in range(60)]) <= 0.05


def test_a_rise_from_five_to_ten_percent_is_caught_in_about_ten_daily_runs(study):
    random, setting = np.random.default_rng(1), study["Setting"]("")
    assert np.median([study["runs_to_catch"](random, setting) for _ in range(100)]) <= 11
