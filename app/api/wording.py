"""The value types, constants and pure wording that a front end draws results with.

Nothing here reads or changes a project.
"""

from truerate.audits import DEFAULT_LABELS
from truerate.estimates import (
    describe_estimate,
    describe_population,
    short_name,
    side_names,
    slice_findings,
    slice_title,
)
from truerate.judges import JudgeForm, describe_changes
from truerate.labels import FRESH_TRACES, LABELS_TO_AIM_FOR, Question, Queue
from truerate.reports import (
    agreement_by_cut_off,
    agreement_by_round,
    describe_audit,
    difference_plot,
    labelled,
    leading_concerns,
    rate_by_slice,
    rate_cell,
    side_cell,
    slice_cell,
)
from truerate.samples import DEFAULT_SAMPLE_SIZE
from truerate.validation import (
    CAUSE_MEANINGS,
    HOW_RANKED,
    HOW_RESCORED,
    MINIMUM,
    TARGET,
    Cause,
    against_the_bars,
    describe_change,
    describe_drift,
    describe_final_test,
    describe_model,
    describe_outcome,
    describe_round,
    two_numbers,
)
from truerate.watching import Watcher
from truerate.wording import AGREES, CATCHES, counted, days, describe_share, listed, percent, span

__all__ = [
    "AGREES",
    "CATCHES",
    "CAUSE_MEANINGS",
    "DEFAULT_LABELS",
    "DEFAULT_SAMPLE_SIZE",
    "FRESH_TRACES",
    "HOW_RANKED",
    "HOW_RESCORED",
    "LABELS_TO_AIM_FOR",
    "MINIMUM",
    "TARGET",
    "Cause",
    "JudgeForm",
    "Question",
    "Queue",
    "Watcher",
    "against_the_bars",
    "agreement_by_cut_off",
    "agreement_by_round",
    "counted",
    "days",
    "describe_audit",
    "describe_change",
    "describe_changes",
    "describe_drift",
    "describe_estimate",
    "describe_final_test",
    "describe_model",
    "describe_outcome",
    "describe_population",
    "describe_round",
    "describe_share",
    "difference_plot",
    "labelled",
    "leading_concerns",
    "listed",
    "percent",
    "rate_by_slice",
    "rate_cell",
    "short_name",
    "side_cell",
    "side_names",
    "slice_cell",
    "slice_findings",
    "slice_title",
    "span",
    "two_numbers",
]
