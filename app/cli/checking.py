"""The command that measures a judge from one file."""

from typing import Annotated, Any

import typer

from truerate.app import api
from truerate.app.cli.options import By, FailAbove, FailBelow, VerdictPattern, Where
from truerate.app.cli.shell import invocation, show


def _field(flag: str, text: str) -> Any:
    return typer.Option(flag, metavar="FIELD", help=text)


def _values(flag: str, text: str) -> Any:
    return typer.Option(flag, metavar="V", help=text)


def check(
    source: Annotated[
        str, typer.Argument(metavar="FILE", help="A file, folder, quoted glob or address.")
    ],
    label: Annotated[
        list[str], _field("--label", "People's labels, or A,B for two reviewers. Blank is none.")
    ],
    verdict: Annotated[str, _field("--verdict", "The judge's verdicts. Blank is no verdict.")],
    fails: Annotated[list[str] | None, _values("--fail-value", "Means fail, in both.")] = None,
    passes: Annotated[list[str] | None, _values("--pass-value", "Means pass, in both.")] = None,
    label_fail_below: Annotated[
        float | None, typer.Option(metavar="X", help="A person's rating under X means fail.")
    ] = None,
    label_fail_above: Annotated[
        float | None, typer.Option(metavar="X", help="A person's rating over X means fail.")
    ] = None,
    reviewer_field: Annotated[
        str | None, _field("--reviewer-field", "Who gave each label.")
    ] = None,
    verdict_fails: Annotated[
        list[str] | None, _values("--verdict-fail-value", "If verdicts use other words.")
    ] = None,
    verdict_passes: Annotated[
        list[str] | None, _values("--verdict-pass-value", "If verdicts use other words.")
    ] = None,
    verdict_pattern: VerdictPattern = None,
    fail_below: FailBelow = None,
    fail_above: FailAbove = None,
    id_field: Annotated[
        str | None, _field("--id", "Rows with one id are one trace. A,B for two fields.")
    ] = None,
    group: Annotated[str | None, _field("--group", "Traces that are alike.")] = None,
    where: Where = None,
    by: By = None,
    skip_bad: Annotated[
        bool, typer.Option("--skip-bad", help="Go on past a few broken rows, with wider ranges.")
    ] = False,
) -> None:
    """How good is a judge? Measure it from one file of labels and verdicts, with no project.

    It calls no model and stores nothing. To pass or fail a CI job, use `gate`.
    """
    found = api.check(
        source,
        label=label,
        verdict=verdict,
        fail_value=fails,
        pass_value=passes,
        label_fail_below=label_fail_below,
        label_fail_above=label_fail_above,
        reviewer_field=reviewer_field,
        verdict_pattern=verdict_pattern,
        fail_below=fail_below,
        fail_above=fail_above,
        verdict_fail_value=verdict_fails,
        verdict_pass_value=verdict_passes,
        id=id_field,
        group=group,
        where=where,
        by=by,
        skip_bad=skip_bad,
        project=invocation.get().named_dir,
    )
    show(found)
