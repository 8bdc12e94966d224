"""truerate tune, agreement and disagreements."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Annotated

import typer

from truerate.app.cli.results import MaxCalls, MaxCost, agreement_json
from truerate.app.cli.shell import JudgeArgument, answer, open_project
from truerate.app.cli.traces_view import labelled, trace_lines
from truerate.errors import Refused
from truerate.flows import validation
from truerate.flows.dag import on_prefect_if_configured
from truerate.project import Project
from truerate.protocol.descriptions import against_the_bars, describe_change, describe_round
from truerate.protocol.disagreements import Disagreement, show_disagreements
from truerate.protocol.report import indented
from truerate.protocol.rounds import chosen_round, first_request, rescored
from truerate.protocol.runs import Limits
from truerate.protocol.status import judge_status
from truerate.protocol.validation import validation_of
from truerate.protocol.versions import current_version
from truerate.store.tables.measurements import FinalTest, Round
from truerate.wording import command, counted

RoundOption = Annotated[
    int | None, typer.Option("--round", metavar="N", help="This round, not the latest.")
]


def tune(
    judge: JudgeArgument = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print one exact request, and call nothing.")
    ] = False,
    max_cost: MaxCost = None,
    max_calls: MaxCalls = None,
) -> None:
    """Run a tuning round: judge the tuning split, and give the two numbers."""
    project = open_project()
    judge = project.judge_name(judge)
    if dry_run:
        request = first_request(project, judge)
        answer([request], {"model": project.judge(judge).model, "request": request})
        return
    limits = Limits(max_cost=max_cost, max_calls=max_calls)
    with on_prefect_if_configured(project):
        tuned = validation.tune(str(project.root), judge, limits)
    _answer_round(project, tuned)


def agreement(judge: JudgeArgument = None, number: RoundOption = None) -> None:
    """Show a round's two numbers against today's labels. It calls no model."""
    project = open_project()
    _answer_round(
        project, rescored(project, chosen_round(project, project.judge_name(judge), number))
    )


def disagreements(
    judge: JudgeArgument = None,
    number: RoundOption = None,
    test: Annotated[bool, typer.Option("--test", help="Those of the finished final test.")] = False,
) -> None:
    """List missed failures, flagged good traces and no verdicts, with both sides' reasons."""
    project = open_project()
    judge = project.judge_name(judge)
    measured = _finished_test(project, judge) if test else chosen_round(project, judge, number)
    found = show_disagreements(project, measured)
    rows = [
        {
            "trace_id": one.trace.id,
            "kind": one.kind,
            "label": one.member.label,
            "reason": one.member.reason,
            **one.verdict.model_dump(include={"verdict", "no_verdict", "critique", "raw"}),
            "trace": one.trace.content,
        }
        for one in found
    ]
    answer(_describe(project, measured.mode, found), {"judge": judge, "disagreements": rows})


def _answer_round(project: Project, tuned: Round) -> None:
    next_step = judge_status(project, tuned.judge).next_step
    answer(
        [
            f"Round {tuned.number} of {tuned.judge}: {describe_change(tuned)}",
            *indented([*describe_round(tuned), against_the_bars(tuned)]),
            f"Next: {next_step}",
        ],
        agreement_json(tuned) | {"next_step": next_step},
    )


def _finished_test(project: Project, judge: str) -> FinalTest:
    test = validation_of(project, judge, current_version(project, judge)).final_test
    if test is None:
        raise Refused(
            "no_final_test",
            f"The test set is sealed until the final test. Run: {command('disagreements', judge)}",
        )
    return test


def _describe(project: Project, mode: str, found: Sequence[Disagreement]) -> Iterator[str]:
    shown = trace_lines(project, mode, (one.trace for one in found))
    for one, lines in zip(found, shown, strict=True):
        verdict = one.verdict
        yield f"{one.trace.id}: {one.kind}"
        yield from lines
        yield labelled(f"Reviewer ({one.member.label})", one.member.reason or "no reason given")
        said = verdict.verdict or verdict.no_verdict
        yield labelled(f"Judge ({said})", verdict.critique or verdict.raw or "no reply")
        yield ""
    counts = Counter(one.kind for one in found)
    yield ", ".join(counted(count, kind) for kind, count in counts.items()) or "No disagreements."
