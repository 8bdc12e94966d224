"""truerate init."""

from pathlib import Path
from typing import Annotated

import typer

from truerate.app import api
from truerate.app.cli.shell import invocation, show


def init(
    mode: Annotated[str, typer.Option(metavar="ID", help="The failure mode's id.")],
    model: Annotated[str, typer.Option(help="Any LiteLLM model. Name a dated one if you can.")],
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]")] = None,
    definition: Annotated[
        str | None, typer.Option(help="What counts as this failure. Needed for a new mode.")
    ] = None,
    judge: Annotated[
        str | None, typer.Option(metavar="ID", help="The judge's id, if not the mode's.")
    ] = None,
    model_version: Annotated[
        str | None, typer.Option(help="What pins a model with no date in its name.")
    ] = None,
    api_base: Annotated[
        str | None, typer.Option(metavar="URL", help="Where --model is served.")
    ] = None,
    program: Annotated[
        str | None,
        typer.Option("--command", help="A program that reads the prompt and prints the reply."),
    ] = None,
    paste: Annotated[
        bool, typer.Option("--paste", help="Reach the model by copy and paste.")
    ] = False,
    prompt: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own prompt, to run as it is.")
    ] = None,
    slot: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=SOURCE", help="Fill a placeholder: input, output or a field."),
    ] = None,
    pass_word: Annotated[
        list[str] | None, typer.Option(help="What your prompt's reply says for a pass.")
    ] = None,
    fail_word: Annotated[
        list[str] | None, typer.Option(help="What your prompt's reply says for a fail.")
    ] = None,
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
        prompt=prompt,
        slot=slot,
        pass_word=pass_word,
        fail_word=fail_word,
        inputs=inputs,
        batch=batch,
        user_word=user_word,
    )
    show(project.added)
