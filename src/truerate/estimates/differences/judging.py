"""Judging the sides of a file, as far as their labels leave any need."""

from collections.abc import Callable
from contextlib import AbstractContextManager

from truerate.audits import audit_results
from truerate.errors import Refused
from truerate.estimates.differences.audit_results import as_audited, audits_of
from truerate.estimates.differences.corrected import SUGGESTED_LABELS
from truerate.estimates.differences.question import JudgedSample, Sides
from truerate.estimates.differences.side_traces import NEARLY_ALL, labelled_share, traces_of_sides
from truerate.estimates.records import final_test_for_estimate
from truerate.judges import JudgeVersion, current_version
from truerate.models import CallOptions
from truerate.project_folder import ProjectFolder
from truerate.samples import SAMPLES
from truerate.validation import judge_any_version


def judge_sides(
    project: ProjectFolder,
    sides: Sides,
    labels: int | None,
    calling: Callable[[], AbstractContextManager[CallOptions]],
) -> Sides:
    """An audit keeps the verdicts that it was drawn by, so no later version is paid for."""
    if audits_of(project, sides):
        return as_audited(project, sides)
    judge, enough = sides.question.judge, NEARLY_ALL if labels is None else 1
    samples, version = list(sides.samples), None
    for at, traces in enumerate(traces_of_sides(project, sides)):
        if labelled_share(traces) >= enough:
            continue
        if version is None:
            version = current_version(project, judge)
            if labels is None:
                _refuse_useless_calls(project, sides, version)
        (sample,) = project.store.find(SAMPLES, sample_id=samples[at][0].sample_id)
        with calling() as options:
            run = judge_any_version(project, judge, version, sample, options)
        samples[at] = (
            JudgedSample(
                sample_id=sample.sample_id, run_id=run.run_id, fingerprint=run.fingerprint
            ),
        )
    return sides.with_samples(samples)


def _refuse_useless_calls(project: ProjectFolder, sides: Sides, version: JudgeVersion) -> None:
    judge = sides.question.judge
    if any(one.rate for one in audit_results(project, project.judge(judge).mode)):
        return
    try:
        final_test_for_estimate(project, judge, version)
    except Refused as refusal:
        instead = sides.asked_again(SUGGESTED_LABELS).to("compare by labels, with no final test")
        raise Refused(refusal.code, refusal.advice.text, *refusal.advice.steps, instead) from None
