"""truerate demo."""

import os
import shlex
import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer

from truerate.app import api
from truerate.app.cli.shell import answer, invocation, say
from truerate.steps import Line


def demo(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="A new folder for its project.")
    ] = None,
    model: Annotated[
        str | None, typer.Option(help="A real model, in place of the stand-in. About 2,000 calls.")
    ] = None,
    api_base: Annotated[
        str | None, typer.Option(metavar="URL", help="Where --model is served.")
    ] = None,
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
