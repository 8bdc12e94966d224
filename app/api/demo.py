"""The whole method, on generated conversations whose truth is known."""

from collections.abc import Callable, Iterable
from pathlib import Path

from truerate.app.api.agreement_results import FinalTestResult, RoundResult
from truerate.app.api.argument_types import with_typed_arguments
from truerate.app.api.calls import api_call
from truerate.app.api.project import Project
from truerate.app.api.rate_results import EstimateResult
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
from truerate.steps import Line, indented
from truerate.validation import (
    MINIMUM,
    against_the_bars,
    both_above,
    describe_final_test,
    describe_round,
)
from truerate.watching import watcher
from truerate.wording import percent


class Demo(EstimateResult):
    """The demo's estimate, beside the true rate and the steps that led to it."""

    project: Path
    model: str
    truth: float
    rounds: tuple[RoundResult, ...]
    final_test: FinalTestResult


@with_typed_arguments
def run_demo(
    folder: str | Path | None = None,
    *,
    model: str | None = None,
    api_base: str | None = None,
    progress: bool = True,
    tell: Callable[[Line], None] | None = None,
) -> Demo:
    """Run the whole method on generated conversations whose truth is known. It needs no key.

    Each finished step is described as a note, or else to `tell`.
    """
    from truerate.flows import estimate, final_test, tune

    def described(title: str, lines: Iterable[Line]) -> None:
        for line in (title, *indented(lines), ""):
            (tell or watcher().note)(line)

    with api_call(progress):
        root = free_folder(None if folder is None else Path(folder))
        opened, judge = create_demo(root, model, api_base), model or "the stand-in"
        project = Project(root)
        with project._on_server():
            truth = import_generated(opened)
            described("Generated support conversations", _describe_data(model))
            first = project._run(tune, MODE)
            title = f"Round 1: {judge} with the starter prompt"
            described(title, [*describe_round(first), against_the_bars(first)])
            improve_prompt(opened)
            second = project._run(tune, MODE)
            title = f"Round 2: {judge} with a prompt that spells out more cases"
            described(title, [*describe_round(second), against_the_bars(second)])
            test = project._run(final_test, MODE, True, not both_above(second, MINIMUM))
            title = f"Final test of {judge}, once, on traces kept sealed"
            described(title, describe_final_test(test))
            found = project._run(estimate, MODE, str(project.root / PRODUCTION_FILE), SAMPLE)
    return Demo.of(
        found,
        project=project.root,
        model=opened.judge(MODE).model,
        truth=truth,
        rounds=(RoundResult.of(first), RoundResult.of(second)),
        final_test=FinalTestResult.of(test),
    ).described(
        [
            f"Production: {judge} judged a random {found.sampled:,} of {PRODUCTION:,}",
            f"  Raw rate, as flagged:  {percent(found.raw_rate)}",
            f"  truerate's estimate:   {rate_or_unknown(found)}",
            f"  The truth:             {percent(truth)}",
        ]
    )


def _describe_data(model: str | None) -> list[str]:
    return [
        f"Failure mode: {DEFINITION}",
        f"{LABELLED} have generated labels, in place of a reviewer's. {PRODUCTION:,} more play "
        "production.",
        f"Judge: {model or 'a stand-in, a small program that reads the prompt; no model'}",
    ]
