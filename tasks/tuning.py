"""The stages that help with tuning: repeats, other models and drafted rewordings."""

from truerate.judging.run import CallOptions
from truerate.judging.version import JudgeVersion
from truerate.project import Project
from truerate.protocol.members import load_members
from truerate.protocol.rounds import judge_tuning
from truerate.protocol.runs import Limits, call_options
from truerate.protocol.versions import stored_version
from truerate.store.tables.measurements import Round
from truerate.store.tables.tuning import Draft
from truerate.store.tables.verdicts import Run
from truerate.tasks.cluster import calling
from truerate.tasks.stage import stage
from truerate.tuning import comparing, repeats, suggesting
from truerate.tuning.other_models import on_model, options_for_model

count_flips = stage(repeats.count_flips)
compare_runs = stage(comparing.compare)
score_draft = stage(suggesting.score_draft)


@stage
def judge_again(project: Project, tuned: Round, limits: Limits | None) -> Run:
    with calling(project, tuned.judge, limits) as options:
        return repeats.repeat_round(project, tuned, options)


@stage
def judge_on_model(
    project: Project, tuned: Round, model: str, api_base: str | None, limits: Limits | None
) -> Run:
    members = load_members(project, tuned.mode)
    with calling(project, tuned.judge, limits) as usual:
        version, options = _on_model(project, tuned, model, api_base, usual)
        return judge_tuning(project, tuned.judge, version, members, options)


@stage
def draft_rewording(
    project: Project, tuned: Round, model: str | None, api_base: str | None, limits: Limits | None
) -> Draft:
    usual = call_options(project, tuned.judge, limits)
    return suggesting.draft_rewording(
        project, tuned, *_on_model(project, tuned, model, api_base, usual)
    )


@stage
def judge_draft(project: Project, draft: Draft, limits: Limits | None) -> Run:
    with calling(project, draft.judge, limits) as options:
        return suggesting.judge_draft(project, draft, options)


def _on_model(
    project: Project, tuned: Round, model: str | None, api_base: str | None, options: CallOptions
) -> tuple[JudgeVersion, CallOptions]:
    version = stored_version(project, tuned.fingerprint)
    if model is None:
        return version, options
    return on_model(version, model), options_for_model(options, version.model, model, api_base)
