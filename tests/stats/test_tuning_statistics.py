import pytest
from scipy.stats import binomtest, fisher_exact

from truerate.stats import ClassErrors, bunching_p, cohens_kappa, paired_p


@pytest.mark.parametrize(("fixed", "broken"), [(8, 1), (3, 3), (0, 6), (40, 22)])
def test_single_traces_get_mcnemars_exact_test(fixed, broken):
    expected = binomtest(fixed, fixed + broken).pvalue
    assert paired_p([1] * fixed + [-1] * broken + [0] * 5) == pytest.approx(expected)


def test_ten_fixes_in_one_group_are_one_piece_of_evidence():
    assert paired_p([10]) == paired_p([]) == 1
    assert paired_p([5, 5]) == 0.5


def test_kappa_of_a_textbook_table():
    found = cohens_kappa(both_fail=200, first_only=50, second_only=100, both_pass=150)
    assert (found.value, found.low, found.high) == pytest.approx((0.4, 0.321, 0.479), abs=0.005)


def test_perfect_agreement_on_a_few_traces_is_not_certain():
    found = cohens_kappa(both_fail=4, first_only=0, second_only=0, both_pass=6)
    assert found.value == found.high == 1 and found.low < 0.6


def test_kappa_is_undefined_when_every_label_is_the_same():
    assert cohens_kappa(both_fail=0, first_only=0, second_only=0, both_pass=9) is None


def test_bunching_in_one_class_is_fishers_test_times_the_kinds_tried():
    expected = fisher_exact([[7, 3], [5, 45]], "greater").pvalue
    assert bunching_p([ClassErrors(7, 10, 12, 60)], kinds_tried=4) == pytest.approx(4 * expected)


def test_a_kind_that_only_holds_the_harder_class_is_not_bunching():
    assert bunching_p([ClassErrors(15, 30, 15, 30), ClassErrors(0, 0, 1, 70)], 1) == 1
