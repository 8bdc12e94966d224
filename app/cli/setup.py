"""truerate init."""

from pathlib import Path
from typing import Annotated

import typer

from truerate.app.cli.shell import answer, invocation
from truerate.arguments import named_once
from truerate.errors import BadInput
from truerate.projects import add_judge
from truerate.reports import judge_status
from truerate.wording import command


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
    root, judge = named_once("folder", folder, invocation.get().named_dir) or Path(), judge or mode
    options = {
        "model": model,
        "model_version": model_version,
        "api_base": api_base,
        "command": program,
        "paste": paste or None,
        "inputs": [name.strip() for given in inputs or () for name in given.split(",")] or None,
        "slots": _slots(slot or []) or None,
        "pass_words": pass_word,
        "fail_words": fail_word,
        "batch": batch,
    }
    project = add_judge(
        root,
        mode=mode,
        definition=definition,
        judge=judge,
        options=options,
        own_prompt=prompt,
        user_word=user_word,
    )
    status = judge_status(project, judge)
    lines = [
        f"Added the judge {judge} to {root / project.settings_path.name}.",
        f"Its prompt is {root / project.judge(judge).prompt}.",
    ]
    if not status.version.is_pinned:
        lines.append(
            f"{model} has no date in its name. Before `{command('final', judge)}`, name a dated "
            "model in truerate.toml, or set model_version there to what pins it."
        )
    where = "" if project.root == Path.cwd() else f" (in {root})"
    answer(
        [*lines, f"Next{where}: {status.next_step}"],
        {"project": project.root, "mode": mode, "judge": judge, "next_step": str(status.next_step)},
    )


def _slots(given: list[str]) -> dict[str, str | None]:
    slots: dict[str, str | None] = {}
    for name, source in map(_slot, given):
        slots[name] = named_once(f"source of --slot {name}", slots.get(name), source)
    return slots


def _slot(given: str) -> tuple[str, str]:
    name, _, source = given.partition("=")
    if not (name.strip() and source.strip()):
        raise BadInput(f"--slot {given}: write it as NAME=SOURCE, such as --slot question=input")
    return name.strip(), source.strip()
