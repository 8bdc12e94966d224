"""Measuring a judge from labels and its recorded verdicts, with no project."""

from pathlib import Path
from tempfile import TemporaryDirectory

from truerate.app.api.agreement_results import TwoNumbers
from truerate.app.api.argument_types import with_typed_arguments
from truerate.app.api.calls import api_call
from truerate.app.api.data import Data, as_source
from truerate.app.api.label_options import labels_of_modes
from truerate.app.api.options import FieldName, Values, field_names, label_options, texts
from truerate.app.api.result import Result
from truerate.arguments import not_with
from truerate.errors import BadInput
from truerate.estimates import CAVEAT, Contradiction, Slice, check_file, describe_check
from truerate.projects import open_project
from truerate.settings import FieldMapping
from truerate.traces import Condition, ReadOptions, slice_fields
from truerate.values import CutOff, as_score
from truerate.verdict_pattern import pattern_fault


class CheckedRate(Result):
    """The failure rate of the rows with no label."""

    rate: float
    low: float
    high: float
    contradiction: Contradiction | None
    flagged: float
    no_verdict: float
    sampled: float
    design_effect: float


class Checked(TwoNumbers):
    estimate: CheckedRate | None
    why_no_rate: str | None
    skipped: int
    notes: tuple[str, ...]
    # Empty without `by`.
    slices: tuple[Slice, ...]


@with_typed_arguments
def check(
    source: Data,
    *,
    label: Values,
    verdict: FieldName,
    fail_value: Values = None,
    pass_value: Values = None,
    label_fail_below: float | None = None,
    label_fail_above: float | None = None,
    reviewer_field: FieldName | None = None,
    verdict_fail_value: Values = None,
    verdict_pass_value: Values = None,
    verdict_pattern: str | None = None,
    fail_below: float | None = None,
    fail_above: float | None = None,
    id: FieldName | None = None,
    group: FieldName | None = None,
    where: str | None = None,
    by: Values = None,
    skip_bad: bool = False,
    project: str | Path | None = None,
    progress: bool = True,
) -> Checked:
    """Measure a judge from labels and its recorded verdicts. It needs no project.

    With a `project` folder, fields are read as that project reads them. `where` keeps only
    the rows that meet a condition, and `by` names the fields whose values are each measured alone.
    """
    words = texts(fail_value), texts(pass_value)
    verdict_words = texts(verdict_fail_value), texts(verdict_pass_value)
    not_with("--fail-below", fail_below is not None, fail_above=fail_above)
    cut_off = CutOff.of(fail_below, fail_above)
    if cut_off and as_score(cut_off.value) is None:
        raise BadInput(f"A cut-off is a finite number, not {cut_off.value}.")
    own_words = any(verdict_words) or cut_off
    verdicts = label_options(*(verdict_words if own_words else words), field=verdict)
    if verdict_pattern is not None and (fault := pattern_fault(verdict_pattern)):
        raise BadInput(f"--verdict-pattern {fault}.")
    verdicts = verdicts.model_copy(
        update={
            "pattern": verdict_pattern,
            "rating_fails_below": fail_below,
            "rating_fails_above": fail_above,
        }
    )
    if where:
        Condition.parse(where).refuse_verdicts([str(verdict)])
    (labels,) = labels_of_modes(
        (),
        None,
        label=label,
        reviewer_field=reviewer_field,
        fail_value=fail_value,
        pass_value=pass_value,
        label_fail_below=label_fail_below,
        label_fail_above=label_fail_above,
    )
    with api_call(progress), as_source(source, TemporaryDirectory) as readable:
        options = ReadOptions(
            fields=FieldMapping.model_validate(field_names(id=id, group=group)),
            saved=open_project(project).settings.fields if project else FieldMapping(),
            labels=labels,
            skip_bad=skip_bad,
            where=where,
        )
        found = check_file(readable, options, verdicts, slice_fields(texts(by)))
    return Checked.of(
        found.agreement,
        estimate=found.corrected and CheckedRate(**vars(found.corrected), **vars(found.flags)),
        why_no_rate=found.why_no_rate,
        skipped=found.skipped,
        notes=(*found.notes, CAVEAT),
        slices=found.slices,
    ).described(describe_check(found))
