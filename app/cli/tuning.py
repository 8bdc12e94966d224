"""truerate tune and truerate agreement."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any

import typer

from truerate.app.cli.results import MaxCalls, MaxCost, agreement_json
from truerate.app.cli.shell import JudgeArgument, answer, open_project
from truerate.arguments import not_with
from truerate.flows import tuning, validation
from truerate.flows.dag import on_prefect_if_configured
from truerate.judges import Limits
from truerate.project_folder import ProjectFolder
from truerate.reports import judge_status
from truerate.steps import indented
from truerate.validation import (
    MINIMUM,
    ReviewerPair,
    Round,
    against_the_bars,
    both_above,
    chosen_round,
    describe_change,
    describe_flips,
    describe_reviewers,
    describe_round,
    first_request,
    next_move,
    rescored,
    reviewer_pairs,
    rounds_of,
)
from truerate.wording import command

RoundOption = Annotated[
    int | None, typer.Option("--round", metavar="N", help="This round, not the latest.")
]
PAIRS_SHOWN = 3


def tune(
    judge: JudgeArgument = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print one exact request, and call nothing.")
    ] = False,
    repeat: Annotated[
        int | None,
        typer.Option(min=1, max=20, metavar="K", help="Ask K more times, and count the flips."),
    ] = None,
    max_cost: MaxCost = None,
    max_calls: MaxCalls = None,
) -> None:
    """Run a tuning round: judge the tuning split, and give the two numbers and the next move."""
    not_with("--dry-run", dry_run, repeat=repeat, max_cost=max_cost, max_calls=max_calls)
    project = open_project()
    judge = project.judge_name(judge)
    if dry_run:
        request = first_request(project, judge)
        answer([request], {"model": project.judge(judge).model, "request": request})
        return
    limits, flips = Limits(max_cost=max_cost, max_calls=max_calls), None
    with on_prefect_if_configured(project):
        if repeat:
            tuned, flips = tuning.tune_and_repeat(str(project.root), judge, repeat, limits)
        else:
            tuned = validation.tune(str(project.root), judge, limits)
    _answer_round(project, tuned, describe_flips(flips) if flips else (), {"flips": flips})


def agreement(judge: JudgeArgument = None, number: RoundOption = None) -> None:
    """Show a round's two numbers against today's labels, and how far reviewers agree."""
    project = open_project()
    judge = project.judge_name(judge)
    pairs = reviewer_pairs(project, project.judge(judge).mode)
    lines = [line for pair in pairs[:PAIRS_SHOWN] for line in describe_reviewers(pair)]
    reviewers = {"reviewers": [_pair_json(pair) for pair in pairs]}
    if pairs and number is None and not rounds_of(project, judge):
        answer([f"{judge} has no tuning round yet.", *lines], reviewers)
    else:
        recorded = chosen_round(project, judge, number)
        if (today := rescored(project, recorded)) != recorded:
            lines.insert(0, "This is against today's labels, which have changed since the round.")
        _answer_round(project, today, lines, reviewers)


def _answer_round(
    project: ProjectFolder, tuned: Round, more_lines: Iterable[str], more: Mapping[str, Any]
) -> None:
    next_step, move = judge_status(project, tuned.judge).next_step, next_move(project, tuned)
    if not both_above(tuned, MINIMUM):
        next_step = f"See what it got wrong. Run: {command('disagreements', tuned.judge)}"
    answer(
        [
            f"Round {tuned.number} of {tuned.judge}: {describe_change(tuned)}",
            *indented([*describe_round(tuned), against_the_bars(tuned), *move.lines()]),
            *more_lines,
            f"Next: {next_step}",
        ],
        agreement_json(tuned)
        | {"next_move": vars(move) | {"advice": move.advice}, "next_step": next_step, **more},
    )


def _pair_json(pair: ReviewerPair) -> dict[str, Any]:
    numbers = agreement_json(pair.agreement) if pair.agreement else {}
    return {name: value for name, value in vars(pair).items() if name != "agreement"} | numbers
