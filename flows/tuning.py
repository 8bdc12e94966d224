"""Trying things on the tuning split. Each begins with a round, which is free when it is cached."""

from pathlib import Path

from truerate.flows.validation import tune
from truerate.judges import Limits
from truerate.projects import open_project
from truerate.tasks.options import flow
from truerate.tasks.tuning import (
    compare_runs,
    count_flips,
    draft_rewording,
    judge_again,
    judge_draft,
    judge_on_model,
    score_draft,
)
from truerate.validation import Comparison, Entrant, Flips, Round, Suggestion, round_entrant


@flow
def tune_and_repeat(
    project_dir: str | Path, judge: str | None, repeats: int, limits: Limits | None = None
) -> tuple[Round, Flips]:
    """Ask about the tuning traces again, past the cache, and count the verdicts that flip."""
    tuned, project = tune(project_dir, judge, limits), open_project(project_dir)
    verdicts = [judge_again(project, tuned, limits) for _ in range(repeats)]
    return tuned, count_flips(project, tuned, verdicts)


@flow
def compare_model(
    project_dir: str | Path,
    judge: str | None,
    model: str,
    api_base: str | None = None,
    limits: Limits | None = None,
) -> Comparison:
    """Set the judge beside its own prompt on another model."""
    tuned, project = tune(project_dir, judge, limits), open_project(project_dir)
    verdicts = judge_on_model(project, tuned, model, api_base, limits)
    return compare_runs(
        project, round_entrant(project, tuned), Entrant("the same prompt", verdicts)
    )


@flow
def suggest(
    project_dir: str | Path,
    judge: str | None = None,
    model: str | None = None,
    api_base: str | None = None,
    limits: Limits | None = None,
) -> Suggestion:
    """Have a model reword the prompt, and score that on tuning traces that it did not see."""
    tuned, project = tune(project_dir, judge, limits), open_project(project_dir)
    draft = draft_rewording(project, tuned, model, api_base, limits)
    verdicts = judge_draft(project, draft, limits)
    return score_draft(project, tuned, draft, verdicts)
