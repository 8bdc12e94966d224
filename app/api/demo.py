"""The whole method, on generated conversations whose truth is known."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from truerate.app.api.agreement_results import FinalTestResult, RoundResult
from truerate.app.api.argument_types import with_typed_arguments
from truerate.app.api.audits import Audited
from truerate.app.api.calls import api_call, shown_by
from truerate.app.api.project import Project
from truerate.app.api.rate_results import EstimateResult, HeadlineResult
from truerate.demo.conversations import DAYS, Conversation
from truerate.demo.demo_project import (
    AUDIT_LABELS,
    DEFINITION,
    LABELLED,
    MODE,
    PRODUCTION,
    PRODUCTION_FILE,
    SAMPLE,
    SLICED_BY,
    add_monitor,
    create_demo,
    free_folder,
    import_generated,
    improve_prompt,
    label_the_audit_queue,
    true_rate,
)
from truerate.estimates import Slice
from truerate.steps import Line, indented
from truerate.validation import (
    MINIMUM,
    against_the_bars,
    both_above,
    describe_final_test,
    describe_round,
)
from truerate.watching import Watcher, watcher
from truerate.wording import percent, rate_with_range

Tell = Callable[[Line], None]


class Demo(EstimateResult):
    """The demo's first estimate, beside the true rate and the steps before and after it."""

    project: Path
    model: str
    truth: float
    rounds: tuple[RoundResult, ...]
    final_test: FinalTestResult
    audit: Audited
    # The true rate of each channel.
    slice_truths: dict[str, float]
    # After four weeks of a monitor.
    headline: HeadlineResult


@with_typed_arguments
def run_demo(
    folder: str | Path | None = None,
    *,
    model: str | None = None,
    api_base: str | None = None,
    progress: bool = True,
    tell: Tell | None = None,
) -> Demo:
    """Run the whole method on generated conversations whose truth is known. It needs no key.

    Each finished step is described as a note, or else to `tell`.
    """
    with api_call(progress):
        root = free_folder(None if folder is None else Path(folder))
        create_demo(root, model, api_base)
        project = Project(root, progress=progress)
        with project._on_server():
            return walk_through(project, model, tell or watcher().note)


def walk_through(project: Project, model: str | None, tell: Tell) -> Demo:
    from truerate.flows import estimate, final_test, tune

    def described(title: str, lines: Iterable[Line]) -> None:
        for line in (title, *indented(lines), ""):
            tell(line)

    opened, judge = project._open(), model or "the stand-in"
    production = import_generated(opened)
    described("Generated support conversations", _describe_data(model))
    first = project._run(tune, MODE)
    title = f"Round 1: {judge} with the starter prompt"
    described(title, [*describe_round(first), against_the_bars(first)])
    improve_prompt(opened)
    second = project._run(tune, MODE)
    title = f"Round 2: {judge} with a prompt that spells out more cases"
    described(title, [*describe_round(second), against_the_bars(second)])
    test = project._run(final_test, MODE, True, not both_above(second, MINIMUM))
    described(f"Final test of {judge}, once, on traces kept sealed", describe_final_test(test))

    found = project._run(estimate, MODE, str(project.root / PRODUCTION_FILE), SAMPLE)
    project.audit(by=SLICED_BY, labels=AUDIT_LABELS)
    label_the_audit_queue(project._open(), production)
    audit = project.audit(by=SLICED_BY)

    add_monitor(opened)
    with shown_by(Watcher()):
        project.backfill(since=f"{DAYS}d")
    label_the_audit_queue(project._open(), production)
    headline = project.status().judges[MODE].headline
    assert headline, "an estimate of production is a headline"

    channels = {one.record[SLICED_BY] for one in production}
    demo = Demo.of(
        found,
        project=project.root,
        model=opened.judge(MODE).model,
        truth=true_rate(production),
        rounds=(RoundResult.of(first), RoundResult.of(second)),
        final_test=FinalTestResult.of(test),
        audit=audit,
        slice_truths={
            name: true_rate(one for one in production if one.record[SLICED_BY] == name)
            for name in sorted(channels)
        },
        headline=headline,
    )
    return demo.described(_describe_rates(demo, judge, production))


def _describe_data(model: str | None) -> list[str]:
    return [
        f"Failure mode: {DEFINITION}",
        f"{LABELLED} have generated labels, in place of a reviewer's. {PRODUCTION:,} more play "
        "production.",
        f"Judge: {model or 'a stand-in, a small program that reads the prompt; no model'}",
    ]


def _describe_rates(demo: Demo, judge: str, production: Sequence[Conversation]) -> Iterable[Line]:
    yield f"Generated production: {judge} judged a random {demo.sampled:,} of {PRODUCTION:,}"
    yield f"  The truth:                  {percent(demo.truth)}"
    yield f"  Raw rate, as flagged:       {percent(demo.raw_rate)}"
    yield f"  Corrected by the test:      {_rate(demo)}"
    yield f"  With {demo.audit.labelled} generated labels:  {_rate(demo.audit)}"
    yield from ("", f"Where it fails, from the same audit: by {SLICED_BY}")
    for one in demo.audit.slices:
        name = str(one.slice[SLICED_BY])
        mark = f"; {one.differs} than the rest, beyond chance" if one.differs else ""
        yield f"  {name:<6} {_rate(one)}, truly {percent(demo.slice_truths[name])}{mark}"
    since, until = demo.headline.since, demo.headline.until
    within = [one for one in production if since and until and since <= one.time < until]
    yield from ("", f"Four weeks of a daily monitor, with {demo.headline.labels} generated labels")
    yield f"  {_rate(demo.headline)}, truly {percent(true_rate(within or production))}"


def _rate(found: EstimateResult | Audited | Slice | HeadlineResult) -> str:
    if found.rate is None or found.low is None or found.high is None:
        return "not known"
    return rate_with_range(found.rate, found.low, found.high)
