"""The true failure rate: error rates, estimates, differences, plans and the gate."""

from typing import TYPE_CHECKING

from truerate.lazy import exports_on_first_use

if TYPE_CHECKING:
    from truerate.estimates.any_failure import (
        audit_of_the_same_traces,
        bounds_from,
        judge_of_each_mode,
        slices_of_any,
    )
    from truerate.estimates.correction import Flags
    from truerate.estimates.descriptions import (
        audit_of_sample,
        audit_step,
        describe_basis,
        describe_estimate,
        describe_kind,
        describe_population,
        describe_rate,
        describe_undecided,
        is_only_a_ceiling,
        naming_sample,
        naming_window,
        rate_or_unknown,
        source_of,
        unchecked,
    )
    from truerate.estimates.differences.audit_results import as_audited
    from truerate.estimates.differences.comparing import RateDifference, Side
    from truerate.estimates.differences.descriptions import (
        describe_difference,
        difference_headline,
        next_step_for,
        side_names,
        side_rests_on,
    )
    from truerate.estimates.differences.drawing import draw_difference_audit
    from truerate.estimates.differences.judging import judge_sides
    from truerate.estimates.differences.question import JudgedSample, Question, Sides
    from truerate.estimates.differences.records import (
        audited_earlier,
        audited_in_other_pairs,
        differences_of,
        last_compared,
        record_difference,
        update_differences,
    )
    from truerate.estimates.differences.sampling import sample_sides
    from truerate.estimates.error_rates import ErrorRates, Traffic
    from truerate.estimates.file_check import CAVEAT, check_file, describe_check
    from truerate.estimates.flagged_traces import (
        Flagged,
        FlaggedList,
        audit_errors,
        fields_of_sample,
    )
    from truerate.estimates.gate import Gate, GateOutcome, gate_judge, gate_rate, parse_limit
    from truerate.estimates.headlines import WEEKLY_LABELS, Headline, headline_of, of_newest_traffic
    from truerate.estimates.label_plan import describe_plan, plan_labels
    from truerate.estimates.part_rates import PartRate, rates_of_parts
    from truerate.estimates.records import (
        current_error_rates,
        estimates_of,
        final_test_for_estimate,
        no_verdict_advice,
        record_estimate,
    )
    from truerate.estimates.same_traffic import (
        TrafficRate,
        estimate_with_id,
        period_of,
        traffic_rates,
    )
    from truerate.estimates.slice_descriptions import (
        describe_slices,
        describe_table,
        rests_on,
        short_name,
        slice_findings,
        slice_notes,
        slice_title,
        way_to_rates,
    )
    from truerate.estimates.sliced_traffic import (
        measured_in_round,
        slices_of_monitor,
        slices_of_round,
        slices_of_sample,
    )
    from truerate.estimates.slices import Slice, SliceTable
    from truerate.estimates.stored_slices import (
        forget_slice_names,
        newest_slices,
        record_slices,
        slice_sample,
    )
    from truerate.estimates.tables import ESTIMATES, Basis, Contradiction, Estimate
else:
    __getattr__, __all__ = exports_on_first_use(__name__)
