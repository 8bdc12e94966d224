import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import truerate
from truerate.errors import BadInput
from truerate.stats import better_than_chance, contradicts_test
from truerate.stats.corrected import Correction

TEST = {"caught": 22, "failures": 25, "agreed": 46, "good": 50}


def test_the_known_answer():
    found = truerate.corrected_rate(**TEST, flagged=100, sampled=500)
    assert found.rate == pytest.approx(0.15)
    assert 0 < found.low < 0.05 and 0.2 < found.high < 0.25


@st.composite
def shares(draw):
    total = draw(st.one_of(st.integers(1, 60), st.floats(0.5, 1e5)))
    return total * draw(st.sampled_from([0, 1]) | st.floats(0, 1)), total


@settings(deadline=None, derandomize=True, max_examples=400)
@given(shares(), shares(), shares())
def test_any_counts_give_a_range_of_some_width_around_the_rate(catches, agrees, flags):
    names = ("caught", "failures", "agreed", "good", "flagged", "sampled")
    found = truerate.corrected_rate(**dict(zip(names, catches + agrees + flags, strict=True)))
    assert 0 <= found.low <= found.rate <= found.high <= 1
    assert found.high > found.low


@pytest.mark.parametrize(("flagged", "way"), [(0, "too_few"), (5, "too_few"), (500, "too_many")])
def test_a_sample_that_contradicts_the_test_rules_nothing_out(flagged, way):
    assert contradicts_test(**TEST, flagged=flagged, sampled=500) == way
    found = truerate.corrected_rate(**TEST, flagged=flagged, sampled=500)
    assert (found.low, found.high, found.method) == (0, 1, Correction.CONTRADICTED)


def test_a_sample_just_short_of_a_contradiction_is_no_confident_zero():
    assert contradicts_test(**TEST, flagged=10, sampled=500) is None
    assert truerate.corrected_rate(**TEST, flagged=10, sampled=500).high > 0.015


@pytest.mark.parametrize(("caught", "agreed"), [(4, 4), (2, 3), (5, 4)])
def test_a_judge_near_chance_rules_nothing_out(caught, agreed):
    test = {"caught": caught, "failures": 8, "agreed": agreed, "good": 8}
    found = truerate.corrected_rate(**test, flagged=550, sampled=1000)
    assert not better_than_chance(**test)
    assert (found.low, found.high) == (0, 1)


def test_a_good_judge_is_better_than_chance():
    assert better_than_chance(caught=7, failures=8, agreed=7, good=8)


@pytest.mark.parametrize(
    ("name", "value"),
    [("caught", 26), ("agreed", -1), ("sampled", float("nan")), ("flagged", "100")],
)
def test_impossible_counts_name_the_argument(name, value):
    with pytest.raises(BadInput, match=f"^{name}"):
        truerate.corrected_rate(**{**TEST, "flagged": 100, "sampled": 500, name: value})


def test_importing_the_statistics_loads_neither_numpy_nor_scipy():
    program = (
        "import sys, truerate, truerate.stats.shares\n"
        "truerate.corrected_rate, truerate.audited_rate, truerate.plan_audit, truerate.Project\n"
        "print({'numpy', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
