"""truerate status."""

from collections.abc import Iterator
from typing import Annotated, Any

import typer

from truerate.app.cli.audit_json import audit_json
from truerate.app.cli.results import agreement_json, estimate_json
from truerate.app.cli.shell import answer, open_project
from truerate.app.cli.splits import labels_json
from truerate.labels import few_labels_warning
from truerate.reports import JudgeStatus, describe_labels, describe_results, judge_status
from truerate.steps import indented
from truerate.validation import describe_model, describe_outcome


def status(
    judge: Annotated[str | None, typer.Argument(metavar="[JUDGE]", help="Only this one.")] = None,
) -> None:
    """Show where each judge stands, and its one next step."""
    project = open_project()
    names = [project.judge_name(judge)] if judge else list(project.settings.judges)
    statuses = [judge_status(project, name) for name in names]
    blocks = ["\n".join(_describe(one)) for one in statuses]
    answer(
        ["\n\n".join(blocks) or "The project has no judge. Add one with: truerate init"],
        {"judges": {one.judge: status_json(one) for one in statuses}},
    )


def status_json(status: JudgeStatus) -> dict[str, Any]:
    test = status.validation.final_test
    return {
        "judge": status.judge,
        "mode": status.members.mode,
        "model": status.version.model,
        "fingerprint": status.version.fingerprint,
        "state": status.validation.state,
        "changed": status.validation.changed,
        "labels": labels_json(status.members),
        "round": agreement_json(status.last_round) if status.last_round else None,
        "final_test": agreement_json(test) if test else None,
        "estimate": estimate_json(status.estimate) if status.estimate else None,
        "audit": audit_json(status.audit, test) if status.audit else None,
        "next_step": status.next_step,
    }


def _describe(status: JudgeStatus) -> Iterator[str]:
    model = describe_model(status.version.model, status.version.model_version)
    state = describe_outcome(status.validation.state, status.validation.final_test)
    yield f"{status.judge}: {state}"
    yield f"  Model: {model}"
    yield f"  Labels of {status.members.mode}"
    yield from indented(indented(describe_labels(status.members)))
    if status.members.all and (warning := few_labels_warning(status.members)):
        yield f"    {warning}"
    yield from indented(describe_results(status))
    yield f"  Next: {status.next_step}"
