"""Pure functions of counts."""

from typing import TYPE_CHECKING

from truerate.lazy import exports_on_first_use

if TYPE_CHECKING:
    from truerate.stats.agreement import Kappa, cohens_kappa, krippendorffs_alpha
    from truerate.stats.allocation import Risk, plan_audit, verdict_risks
    from truerate.stats.any_failure import design_any
    from truerate.stats.audited import AuditedRate, audited_rate
    from truerate.stats.bunching import ClassErrors, bunching_p
    from truerate.stats.corrected import better_than_chance, contradicts_test, corrected_rate
    from truerate.stats.counts import clip
    from truerate.stats.difference import Difference, difference_given, rate_difference
    from truerate.stats.frechet import any_bounds
    from truerate.stats.grading import Design, Signals, VerdictClass, design_audit
    from truerate.stats.jeffreys import margins
    from truerate.stats.mix import Mix, Traits, Value, combined, mix_of
    from truerate.stats.mix_shift import Kind, Move, moved_kind
    from truerate.stats.pairs import (
        Failing,
        Pair,
        PairedRates,
        PairStratum,
        paired_rates,
        plan_pairs,
    )
    from truerate.stats.planning import (
        MOST_LABELS,
        ByAudit,
        ByFinalTest,
        MarginPlan,
        likely_rate,
        plan_margin,
    )
    from truerate.stats.sequential import (
        DRIFT_BUDGET,
        Change,
        Runs,
        Tally,
        Watch,
        flagged_share_at_limit,
        likeliest_excess,
        likeliest_shift,
        stays_above,
    )
    from truerate.stats.shares import Share, design_effect, design_effect_of, likeness, share
    from truerate.stats.sides import (
        UNKNOWN,
        SideRate,
        difference_between,
        draw_by_weight,
        labelled_rate,
        plan_sides,
    )
    from truerate.stats.significance import fisher_lower_p, p_against_best, paired_p
    from truerate.stats.slice_draws import design_by_slice
    from truerate.stats.slices import (
        CARRIED_STRETCH,
        LABELS_FOR_A_SLICE,
        Ranged,
        apart_from_the_rest,
        effective_worths,
        labels_for_slices,
        looks_among,
        share_labels,
        thinly_labelled,
        widened,
    )
    from truerate.stats.strata import Stratum, total_size
    from truerate.stats.weekly import (
        FOUR_WEEKS,
        LABELS_FOR_HEADLINE,
        NEARLY_A_WEEK,
        WEEK,
        Batch,
        Drawn,
        Period,
        Span,
        Tier,
        last_weeks,
    )
    from truerate.stats.weekly_alarms import (
        LONGEST_LOOK,
        Finding,
        catches_again,
        misses_failures,
        over_limit,
    )
    from truerate.stats.weekly_draws import Demand, appeal_of, draw_window, labels_due, tiers_of
    from truerate.stats.weighted import (
        AuditCounts,
        Shift,
        beats_chance,
        carried_base,
        carried_errors,
        carried_gain,
        carried_rate,
        shift,
    )
else:
    __getattr__, __all__ = exports_on_first_use(__name__)
