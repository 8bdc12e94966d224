"""The tasks that help with tuning: repeats, other models and drafted rewordings."""

from truerate.judges import JudgeVersion, Limits, Run, call_options, on_model, stored_version
from truerate.labels import load_members
from truerate.models import CallOptions
from truerate.project_folder import ProjectFolder
from truerate.tasks.cluster import calling
from truerate.tasks.options import task
from truerate.validation import (
    Comparison,
    Draft,
    Entrant,
    Flips,
    Round,
    Suggestion,
    judge_tuning,
    options_for_model,
)
from truerate.validation.advice import comparisons as comparing
from truerate.validation.advice import drafts as suggesting
from truerate.validation.advice import repeats


@task
def judge_again(project: ProjectFolder, tuned: Round, limits: Limits | None) -> Run:
    with calling(project, tuned.judge, limits) as options:
        return repeats.repeat_round(project, tuned, options)


@task
def count_flips(project: ProjectFolder, tuned: Round, verdicts: list[Run]) -> Flips:
    return repeats.count_flips(project, tuned, verdicts)


@task
def judge_on_model(
    project: ProjectFolder, tuned: Round, model: str, api_base: str | None, limits: Limits | None
) -> Run:
    members = load_members(project, tuned.mode)
    with calling(project, tuned.judge, limits) as usual:
        version, options = _on_model(project, tuned, model, api_base, usual)
        return judge_tuning(project, tuned.judge, version, members, options)


@task
def compare_runs(project: ProjectFolder, first: Entrant, second: Entrant) -> Comparison:
    return comparing.compare(project, first, second)


@task
def draft_rewording(
    project: ProjectFolder,
    tuned: Round,
    model: str | None,
    api_base: str | None,
    limits: Limits | None,
) -> Draft:
    usual = call_options(project, tuned.judge, limits)
    return suggesting.draft_rewording(
        project, tuned, *_on_model(project, tuned, model, api_base, usual)
    )


@task
def judge_draft(project: ProjectFolder, draft: Draft, limits: Limits | None) -> Run:
    with calling(project, draft.judge, limits) as options:
        return suggesting.judge_draft(project, draft, options)


@task
def score_draft(project: ProjectFolder, tuned: Round, draft: Draft, verdicts: Run) -> Suggestion:
    return suggesting.score_draft(project, tuned, draft, verdicts)


def _on_model(
    project: ProjectFolder,
    tuned: Round,
    model: str | None,
    api_base: str | None,
    options: CallOptions,
) -> tuple[JudgeVersion, CallOptions]:
    version = stored_version(project, tuned.fingerprint)
    if model is None:
        return version, options
    return on_model(version, model), options_for_model(options, version.name, model, api_base)
