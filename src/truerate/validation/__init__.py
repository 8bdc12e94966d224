"""Measuring a judge against labels: tuning rounds, final tests and the lock file."""

from typing import TYPE_CHECKING

from truerate.lazy import exports_on_first_use

if TYPE_CHECKING:
    from truerate.validation.advice.causes import CAUSE_MEANINGS, causes_of, record_cause, remedy
    from truerate.validation.advice.comparisons import (
        Change,
        ComparedRun,
        Comparison,
        Entrant,
        compare_rounds,
        describe_comparison,
        named_round,
        round_before,
        round_entrant,
    )
    from truerate.validation.advice.cut_offs import CutOffs
    from truerate.validation.advice.disagreements import (
        Disagreement,
        find_disagreements,
        judged_traces,
    )
    from truerate.validation.advice.drafts import Suggestion, accept_draft
    from truerate.validation.advice.next_move import NextMove, next_move
    from truerate.validation.advice.other_models import options_for_model
    from truerate.validation.advice.rankings import HOW_RANKED, Ranking, describe_ranking, rank
    from truerate.validation.advice.repeats import Flips, describe_flips
    from truerate.validation.advice.reviewers import (
        AllReviewers,
        ReviewerPair,
        all_reviewers,
        describe_all_reviewers,
        describe_reviewers,
        reviewer_pairs,
    )
    from truerate.validation.advice.tables import CAUSES, Cause, Draft
    from truerate.validation.agreement import (
        MINIMUM,
        TARGET,
        Judged,
        both_above,
        both_ways,
        majority,
        measure_agreement,
    )
    from truerate.validation.descriptions import (
        UNCONFIRMED_MODEL,
        against_the_bars,
        describe_change,
        describe_drift,
        describe_final_test,
        describe_model,
        describe_outcome,
        describe_round,
        describe_source,
        two_numbers,
    )
    from truerate.validation.drift import drift_between, drift_since
    from truerate.validation.final_checks import refuse_unless_allowed
    from truerate.validation.final_offers import FinalOffer, final_offer, refuse_unless_offered
    from truerate.validation.final_tests import abandon_final_test
    from truerate.validation.known_tests import known_final_tests, mixes_behind
    from truerate.validation.lock_writing import write_lock
    from truerate.validation.measured_traces import tested_traces, tuned_traces
    from truerate.validation.mix import (
        MOST_COMPARED,
        JudgedRun,
        SampleRun,
        judged_traits,
        judged_traits_by_part,
        mix_of_traces,
        says_when,
        traits_of,
    )
    from truerate.validation.outcomes import MEANINGS, few_failures_warning, refuse_failed_test
    from truerate.validation.restoring import (
        ChangedLabel,
        ChangesSinceTest,
        changes_since_test,
        changes_to_restore,
        restore_tested,
    )
    from truerate.validation.rounds import (
        HOW_RESCORED,
        as_of_today,
        chosen_round,
        first_request,
        judge_tuning,
        rescored,
        round_of_version,
        rounds_as_of_today,
        rounds_of,
    )
    from truerate.validation.sample_runs import judge_any_version
    from truerate.validation.state import (
        State,
        Validation,
        current_final_test,
        finished_test,
        is_lost,
        refuse_spent_test,
        validation_of,
        way_to_be_current,
        way_to_first_test,
        way_to_next_test,
        what_remains,
    )
    from truerate.validation.tables import (
        FINAL_TESTS,
        Agreement,
        FinalTest,
        FinalTestDetails,
        Outcome,
        Round,
        RoundDetails,
    )
else:
    __getattr__, __all__ = exports_on_first_use(__name__)
