"""The commands that start a project, or take in the whole method."""

import os
import shlex
import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer

from truerate.app import api
from truerate.app.api import DEFAULT_SAMPLE_SIZE
from truerate.app.cli.options import (
    ApiBase,
    BelowMinimum,
    FailAbove,
    FailBelow,
    JudgeArgument,
    MaxCalls,
    MaxCost,
    OnlyJudge,
    SampleSize,
    Traces,
    VerdictPattern,
    Where,
    Yes,
)
from truerate.app.cli.shell import answer, api_project, invocation, say, show
from truerate.steps import Line


def demo(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="A new folder for its project.")
    ] = None,
    model: Annotated[
        str | None, typer.Option(help="A real model, in place of the stand-in. About 3,000 calls.")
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


def run(
    judge: JudgeArgument = None,
    traces: Traces = None,
    where: Where = None,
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
            where=where,
            sample=size,
            yes=yes,
            below_minimum=below_minimum,
            max_cost=max_cost,
            max_calls=max_calls,
        )
    )
