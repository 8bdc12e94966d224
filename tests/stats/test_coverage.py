"""A quick run of benchmarks/coverage. Each bound allows three standard errors under its target."""

import numpy as np
import pytest

from benchmarks.coverage import audits, counts, differences, groups, mixes, real

from support.real_data import shared_file


def assert_holds(summary, mean=0.945, worst=0.925):
    def floor(target, runs):
        return target - 3 * (target * (1 - target) / runs) ** 0.5

    assert summary.mean >= floor(mean, summary.runs * len(summary.holds))
    assert summary.worst >= floor(worst, summary.runs)
    assert summary.zero_width == 0


def test_the_corrected_rate_holds_on_128_settings():
    summary = counts.corrected(300).summaries()["truerate"]
    assert len(summary.holds) == 128
    assert_holds(summary, mean=0.95)
    assert summary.width <= 0.205


def test_shares_hold_in_groups_only_with_the_design_effect():
    found = counts.shares(150).summaries()
    assert_holds(found["independent traces"])
    assert_holds(found["grouped"])
    assert found["grouped, with groups ignored"].mean < 0.85


@pytest.mark.parametrize("study", [counts.differences, counts.kappas])
def test_differences_and_kappa_hold(study):
    assert_holds(study(150).summaries()["truerate"])


def test_the_audited_rate_holds_on_18_settings():
    assert_holds(audits.by_verdict(120).summaries()["truerate"])


def test_a_graded_signal_narrows_the_audit_and_a_worthless_one_does_no_harm():
    found = audits.by_signal(10).summaries()
    for summary in found.values():
        assert_holds(summary)
    assert found["exact score"].width < found["verdict alone"].width
    assert found["worthless signal"].width < 1.05 * found["verdict alone"].width


def test_an_audits_two_numbers_hold():
    for summary in audits.weighted_numbers(40).summaries().values():
        assert_holds(summary)


def test_later_estimates_hold_after_drift_where_the_final_tests_do_not():
    found = audits.later_estimates(10).summaries()
    for method, summary in found.items():
        if "audit" in method:
            assert_holds(summary)
    assert found["agreeing fell 10: final test"].mean < 0.8
    assert found["no drift: audit of 300"].width < found["no drift: final test"].width / 2


def test_a_difference_holds_on_an_audits_error_rates():
    assert_holds(audits.later_differences(15).summaries()["truerate"])


def test_drift_is_rarely_claimed_of_a_steady_judge():
    alarms = audits.drift_alarms(15)
    assert alarms["no drift", 100] < 0.08 and alarms["no drift", 300] < 0.08
    assert alarms["agreeing fell 25", 100] > 0.75


def test_a_rate_is_withheld_when_the_mix_moves_and_only_then():
    def outcomes(runs, cases):
        found = mixes.outcomes(runs, cases, rates=[0.05], sizes=[20])
        return np.mean([settings[0] for settings in found.values()], axis=0)

    assert mixes.Outcome(*outcomes(25, mixes.STEADY)).withheld <= 0.05
    shifted = mixes.Outcome(*outcomes(12, mixes.SHIFTED))
    assert shifted.safe >= 0.9 and shifted.held_unchecked < 0.7


@pytest.mark.parametrize("name", real.JUDGES)
def test_ranges_hold_on_resampled_real_judges(name):
    folder = shared_file(f"data/{name}").parent
    assert_holds(real.corrected(40, None, folder, name).summaries()["truerate"])
    for study, runs in ((real.audits, 8), (real.grouped_audits, 20)):
        for summary in study(runs, None, folder, name).summaries().values():
            assert_holds(summary)


def test_ranges_hold_on_sessions_and_duplicates():
    audited, repeated = groups.audits(20).summaries(), groups.duplicates(40).summaries()
    assert_holds(audited["audited rate, bunched"])
    for method, summary in repeated.items():
        if method.endswith("truerate"):
            assert_holds(summary)
    assert repeated["a third is 300 common traces: truerate"].width < 0.3
    assert repeated["a quarter is one missed failure: sessions alone"].mean < 0.1


def test_a_difference_holds_on_each_sides_own_labels_and_not_on_one_sides():
    found = differences.simulated(12, None).summaries()
    assert found.pop(differences.ASSUMED).mean < 0.5
    # So few runs say nothing of any one setting, but each mean has 432 or more.
    for summary in found.values():
        assert_holds(summary, mean=0.95, worst=0)
    assert found[differences.PAIRED].width < 0.25
