"""The commands that start a project, or take in the whole method."""

import getpass
import os
import shlex
import shutil
import sys
import webbrowser
from pathlib import Path
from threading import Thread
from typing import Annotated, Any

import typer

from truerate.app import api
from truerate.app.api import DEFAULT_SAMPLE_SIZE
from truerate.app.cli.options import (
    ApiBase,
    BelowMinimum,
    JudgeArgument,
    MaxCalls,
    MaxCost,
    OnlyJudge,
    Reviewer,
    SampleSize,
    Traces,
    Yes,
)
from truerate.app.cli.shell import answer, api_project, invocation, say, show
from truerate.steps import Line

FailBelow = Annotated[
    float | None, typer.Option(metavar="X", help="The judge gives scores, and under X fails.")
]
FailAbove = Annotated[
    float | None, typer.Option(metavar="X", help="The judge gives scores, and over X fails.")
]
VerdictPattern = Annotated[
    str | None,
    typer.Option(metavar="REGEX", help="Where a reply keeps its verdict: the one group in it."),
]


def demo(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="A new folder for its project.")
    ] = None,
    model: Annotated[
        str | None, typer.Option(help="A real model, in place of the stand-in. About 2,000 calls.")
    ] = None,
    api_base: ApiBase = None,
) -> None:
    """Run the whole method on generated conversations whose truth is known. It needs no key."""
    folder = api.named_once("folder", folder, invocation.get().named_dir)
    found = api.run_demo(folder, model=model, api_base=api_base, tell=_tell)
    folder = folder or Path(found.project.name)
    # After `make demo`, the command is in a virtual environment that is not on the PATH.
    beside = os.path.relpath(Path(sys.executable).with_name("truerate"))
    program = "truerate" if shutil.which("truerate") else shlex.quote(beside)
    place = f"--project {shlex.quote(str(folder))}"
    answer(
        [
            *found.lines,
            "",
            f"The project is in {folder}. Try:",
            *(f"  {program} {name} {place}" for name in ("studio", "report", "disagreements")),
        ],
        found.to_dict(),
    )


def _tell(line: Line) -> None:
    if invocation.get().as_json:
        say(line)
    else:
        print(line, flush=True)


def init(
    mode: Annotated[str, typer.Option(metavar="ID", help="The failure mode's id.")],
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]")] = None,
    model: Annotated[
        str | None, typer.Option(help="Any LiteLLM model. Name a dated one if you can.")
    ] = None,
    definition: Annotated[
        str | None, typer.Option(help="What counts as this failure. Needed for a new mode.")
    ] = None,
    judge: Annotated[
        str | None, typer.Option(metavar="ID", help="The judge's id, if not the mode's.")
    ] = None,
    model_version: Annotated[
        str | None, typer.Option(help="What pins an undated model, or a recorded judge's version.")
    ] = None,
    api_base: ApiBase = None,
    program: Annotated[
        str | None,
        typer.Option("--command", help="A program that reads the prompt and prints the reply."),
    ] = None,
    paste: Annotated[
        bool, typer.Option("--paste", help="Reach the model by copy and paste.")
    ] = False,
    function: Annotated[
        str | None,
        typer.Option(metavar="MODULE:NAME", help="A Python function that judges one trace."),
    ] = None,
    verdict_field: Annotated[
        str | None,
        typer.Option(metavar="FIELD", help="Where a judge that ran elsewhere left its verdict."),
    ] = None,
    version_field: Annotated[
        str | None, typer.Option(metavar="FIELD", help="Where that judge left its version.")
    ] = None,
    explanation_field: Annotated[
        str | None, typer.Option(metavar="FIELD", help="Where that judge left its explanation.")
    ] = None,
    fail_below: FailBelow = None,
    fail_above: FailAbove = None,
    prompt: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own prompt, to run as it is.")
    ] = None,
    slot: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=SOURCE", help="Fill a placeholder: input, output or a field."),
    ] = None,
    pass_word: Annotated[
        list[str] | None, typer.Option(help="What the judge says for a pass.")
    ] = None,
    fail_word: Annotated[
        list[str] | None, typer.Option(help="What the judge says for a fail.")
    ] = None,
    verdict_pattern: VerdictPattern = None,
    inputs: Annotated[
        list[str] | None,
        typer.Option(
            metavar="A,B", help="What the judge sees: conversation, tools, context, system, fields."
        ),
    ] = None,
    batch: Annotated[int | None, typer.Option(metavar="N", help="Traces in one call.")] = None,
    user_word: Annotated[
        str | None, typer.Option(help="What prompts and pages call your product's user.")
    ] = None,
) -> None:
    """Start a project, or add a failure mode or a judge to one."""
    project = api.init(
        api.named_once("folder", folder, invocation.get().named_dir) or Path(),
        mode=mode,
        model=model,
        definition=definition,
        judge=judge,
        model_version=model_version,
        api_base=api_base,
        command=program,
        paste=paste,
        function=function,
        verdict_field=verdict_field,
        version_field=version_field,
        explanation_field=explanation_field,
        fail_below=fail_below,
        fail_above=fail_above,
        prompt=prompt,
        slot=slot,
        pass_word=pass_word,
        fail_word=fail_word,
        verdict_pattern=verdict_pattern,
        inputs=inputs,
        batch=batch,
        user_word=user_word,
    )
    show(project.added)


def status(
    judge: OnlyJudge = None,
) -> None:
    """Show where each judge stands, and its one next step."""
    show(api_project().status(judge))


def studio(
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, metavar="N", help="Without it, 8720 or any free port."),
    ] = None,
    no_open: Annotated[bool, typer.Option("--no-open", help="Only print the address.")] = False,
    reviewer: Reviewer = None,
) -> None:
    """Label, tune, test and follow the rate in a browser. Only this machine can reach it."""
    from truerate.app.studio.server import Studio

    with Studio(api_project().root, reviewer or getpass.getuser(), port) as served:
        answer([f"The studio is at {served.address}"], {"address": served.address})
        sys.stdout.flush()
        say("The address holds its key, so keep it to yourself. To stop, press Ctrl-C.")
        if not no_open:
            Thread(target=webbrowser.open, args=(served.address,), daemon=True).start()
        served.run()


def run(
    judge: JudgeArgument = None,
    traces: Traces = None,
    size: SampleSize = DEFAULT_SAMPLE_SIZE,
    yes: Yes = False,
    below_minimum: BelowMinimum = False,
    max_cost: MaxCost = None,
    max_calls: MaxCalls = None,
) -> None:
    """Run the whole DAG on Prefect: split, tune, final test, estimate.

    It stops wherever a person must decide, and running it again carries on.
    """
    show(
        api_project().run(
            judge,
            traces=traces,
            sample=size,
            yes=yes,
            below_minimum=below_minimum,
            max_cost=max_cost,
            max_calls=max_calls,
        )
    )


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
    skip_bad: Annotated[
        bool, typer.Option("--skip-bad", help="Go on past a few broken rows, with wider ranges.")
    ] = False,
) -> None:
    """Measure a judge from a file of labels and its recorded verdicts. Needs no project."""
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
        skip_bad=skip_bad,
        project=invocation.get().named_dir,
    )
    show(found)
