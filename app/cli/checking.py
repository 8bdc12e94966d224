"""truerate check."""

from typing import Annotated, Any

import typer

from truerate.app.cli.results import agreement_json
from truerate.app.cli.shell import answer, invocation, open_project
from truerate.estimates import CAVEAT, check_file, describe_check
from truerate.settings import FieldMapping
from truerate.traces import LabelOptions, ReadOptions


def _field(flag: str, text: str) -> Any:
    return typer.Option(flag, metavar="FIELD", help=text)


def _values(flag: str, text: str) -> Any:
    return typer.Option(flag, metavar="V", help=text)


def check(
    source: Annotated[str, typer.Argument(metavar="FILE", help="A file, folder or quoted glob.")],
    label: Annotated[str, _field("--label", "People's labels. Blank is unlabelled.")],
    verdict: Annotated[str, _field("--verdict", "The judge's verdicts. Blank is no verdict.")],
    fails: Annotated[list[str] | None, _values("--fail-value", "Means fail, in both.")] = None,
    passes: Annotated[list[str] | None, _values("--pass-value", "Means pass, in both.")] = None,
    verdict_fails: Annotated[
        list[str] | None, _values("--verdict-fail-value", "If verdicts use other words.")
    ] = None,
    verdict_passes: Annotated[
        list[str] | None, _values("--verdict-pass-value", "If verdicts use other words.")
    ] = None,
    id_field: Annotated[
        str | None, _field("--id", "Rows with one id are one trace. A,B for two fields.")
    ] = None,
    group: Annotated[str | None, _field("--group", "Traces that are alike.")] = None,
    skip_bad: Annotated[
        bool, typer.Option("--skip-bad", help="Go on past a few broken rows, with wider ranges.")
    ] = False,
) -> None:
    """Measure a judge from a file of labels and its recorded verdicts. Needs no project."""
    labels = LabelOptions(
        field=label, fail_values=tuple(fails or ()), pass_values=tuple(passes or ())
    )
    if verdict_fails or verdict_passes:
        fails, passes = verdict_fails, verdict_passes
    verdicts = LabelOptions(
        field=verdict, fail_values=tuple(fails or ()), pass_values=tuple(passes or ())
    )
    fields = FieldMapping(id=id_field, group=group)
    saved = open_project().settings.fields if invocation.get().named_dir else FieldMapping()
    options = ReadOptions(fields=fields, saved=saved, labels=labels, skip_bad=skip_bad)
    found = check_file(source, options, verdicts)
    estimate = vars(found.corrected) | vars(found.flags) if found.corrected else None
    answer(
        describe_check(found),
        agreement_json(found.agreement)
        | {"estimate": estimate, "why_no_rate": found.why_no_rate, "skipped": found.skipped}
        | {"notes": [*found.notes, CAVEAT]},
    )
