"""truerate demo."""

import os
import shlex
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from truerate.app.cli.results import agreement_json, estimate_json
from truerate.app.cli.shell import answer, invocation, say
from truerate.arguments import named_once
from truerate.demo.demo_project import (
    DEFINITION,
    LABELLED,
    MODE,
    PRODUCTION,
    PRODUCTION_FILE,
    SAMPLE,
    create_demo,
    free_folder,
    import_generated,
    improve_prompt,
)
from truerate.estimates import rate_or_unknown
from truerate.flows import estimation, validation
from truerate.flows.dag import always_on_prefect
from truerate.steps import indented
from truerate.validation import (
    MINIMUM,
    Round,
    against_the_bars,
    both_above,
    describe_final_test,
    describe_round,
)
from truerate.wording import percent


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
    folder = free_folder(named_once("folder", folder, invocation.get().named_dir))
    project = create_demo(folder, model, api_base)
    root, judge = str(project.root), model or "the stand-in"
    with always_on_prefect(project):
        true_rate = import_generated(project)
        _tell(
            "Generated support conversations",
            [
                f"Failure mode: {DEFINITION}",
                f"{LABELLED} have generated labels, in place of a reviewer's. {PRODUCTION:,} more "
                "play production.",
                f"Judge: {model or 'a stand-in, a small program that reads the prompt; no model'}",
            ],
        )
        first = validation.tune(root, MODE)
        _tell_round(f"Round 1: {judge} with the starter prompt", first)
        improve_prompt(project)
        second = validation.tune(root, MODE)
        _tell_round(f"Round 2: {judge} with a prompt that spells out more cases", second)
        test = validation.final_test(root, MODE, True, not both_above(second, MINIMUM))
        _tell(f"Final test of {judge}, once, on traces kept sealed", describe_final_test(test))
        found = estimation.estimate(root, MODE, str(project.root / PRODUCTION_FILE), SAMPLE)
    rate = rate_or_unknown(found)
    # After `make demo`, the command is in a virtual environment that is not on the PATH.
    beside = os.path.relpath(Path(sys.executable).with_name("truerate"))
    program = "truerate" if shutil.which("truerate") else shlex.quote(beside)
    place = f"--project {shlex.quote(str(folder))}"
    answer(
        [
            f"Production: {judge} judged a random {found.sampled:,} of {PRODUCTION:,}",
            f"  Raw rate, as flagged:  {percent(found.raw_rate)}",
            f"  truerate's estimate:   {rate}",
            f"  The truth:             {percent(true_rate)}",
            "",
            f"The project is in {folder}. Try:",
            *(f"  {program} {name} {place}" for name in ("studio", "report", "disagreements")),
        ],
        estimate_json(found)
        | {
            "project": root,
            "model": project.judge(MODE).model,
            "truth": true_rate,
            "rounds": [agreement_json(first), agreement_json(second)],
            "final_test": agreement_json(test),
        },
    )


def _tell_round(title: str, tuned: Round) -> None:
    _tell(title, [*describe_round(tuned), against_the_bars(tuned)])


def _tell(title: str, lines: Iterable[str]) -> None:
    text = "\n".join([title, *indented(lines), ""])
    if invocation.get().as_json:
        say(text)
    else:
        print(text, flush=True)
