"""truerate disagreements."""

import getpass
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Annotated, Any

import typer

from truerate.app.cli.shell import JudgeArgument, answer, open_project, say
from truerate.app.cli.tuning import RoundOption
from truerate.arguments import not_with, only_with
from truerate.errors import BadInput
from truerate.reports import labelled, trace_lines
from truerate.validation import (
    CAUSE_MEANINGS,
    Cause,
    Disagreement,
    causes_of,
    chosen_round,
    find_disagreements,
    finished_test,
    record_cause,
    remedy,
)
from truerate.wording import command, counted

_KEYS = {str(number): cause for number, cause in enumerate(Cause, 1)}


def disagreements(
    judge: JudgeArgument = None,
    number: RoundOption = None,
    test: Annotated[bool, typer.Option("--test", help="Those of the finished final test.")] = False,
    review: Annotated[
        bool, typer.Option("--review", help="Give a cause for each, one at a time.")
    ] = False,
    trace: Annotated[
        str | None, typer.Option(metavar="ID", help="With --cause: record this one's cause.")
    ] = None,
    cause: Annotated[Cause | None, typer.Option(help="With --trace.")] = None,
    reviewer: Annotated[str | None, typer.Option(help="Your name, if not your login name.")] = None,
) -> None:
    """List missed failures, flagged good traces and no verdicts, and record their causes."""
    not_with("--test", test, round=number)
    not_with("--trace", trace, review=review)
    only_with("--review or --trace", review or trace, reviewer=reviewer)
    project = open_project()
    judge = project.judge_name(judge)
    if (trace is None) != (cause is None):
        raise BadInput(f"--trace ID goes with --cause, which is one of: {', '.join(Cause)}.")
    measured = finished_test(project, judge) if test else chosen_round(project, judge, number)
    record = partial(record_cause, project, judge, measured, reviewer=reviewer or getpass.getuser())
    if trace is not None and cause is not None:
        record(trace, cause)
        advice = remedy(project, judge, cause)
        data = {"judge": judge, "trace_id": trace, "cause": cause, "remedy": str(advice)}
        answer([f"Recorded. {CAUSE_MEANINGS[cause]}. {advice}"], data)
        return
    found = find_disagreements(project, measured)
    traces = trace_lines(project, measured.mode, (one.trace for one in found))
    shown = {one.trace.id: _lines(one, lines) for one, lines in zip(found, traces, strict=True)}
    if review:
        _review(shown, causes_of(project, judge), record)
    causes = {one: cause for one, cause in causes_of(project, judge).items() if one in shown}
    remedies = {
        cause: str(remedy(project, judge, cause)) for cause in Cause if cause in causes.values()
    }
    answer(
        [*([] if review else _listing(shown, causes)), *_summary(judge, found, causes, remedies)],
        {
            "judge": judge,
            "disagreements": [_json(one, causes.get(one.trace.id)) for one in found],
            "remedies": {cause.value: advice for cause, advice in remedies.items()},
        },
    )


def _review(
    shown: Mapping[str, list[str]],
    causes: Mapping[str, Cause],
    record: Callable[[str, Cause], object],
) -> None:
    menu = "\n".join(f"{key} {CAUSE_MEANINGS[cause]}" for key, cause in _KEYS.items())
    for trace_id, lines in shown.items():
        if trace_id in causes:
            continue
        say("\n".join(["", *lines, "", menu]))
        key = None
        while key not in (*_KEYS, "s"):
            say("The cause's number, s to skip or q to quit:")
            line = sys.stdin.readline()
            if not line or (key := line.strip().lower()) == "q":
                return
        if key in _KEYS:
            record(trace_id, _KEYS[key])


def _lines(one: Disagreement, trace: list[str]) -> list[str]:
    return [
        f"{one.trace.id}: {one.kind}",
        *trace,
        labelled(f"Reviewer ({one.member.label})", one.member.reason or "no reason given"),
        labelled(f"Judge ({one.verdict.verdict or one.verdict.no_verdict})", one.judge_said),
    ]


def _listing(shown: Mapping[str, list[str]], causes: Mapping[str, Cause]) -> Iterator[str]:
    for trace_id, lines in shown.items():
        yield from lines
        if trace_id in causes:
            yield f"  Cause: {CAUSE_MEANINGS[causes[trace_id]]}"
        yield ""


def _summary(
    judge: str,
    found: Sequence[Disagreement],
    causes: Mapping[str, Cause],
    remedies: Mapping[Cause, str],
) -> Iterator[str]:
    kinds = Counter(one.kind for one in found)
    yield ", ".join(counted(count, kind) for kind, count in kinds.items()) or "No disagreements."
    for cause, count in Counter(causes.values()).most_common():
        yield f"  {CAUSE_MEANINGS[cause]}: {count:,}. {remedies[cause]}"
    if left := len(found) - len(causes):
        review = command("disagreements", judge, "--review")
        yield f"  No cause yet: {left:,}. To give each one, and get its remedy, run: {review}"


def _json(one: Disagreement, cause: Cause | None) -> dict[str, Any]:
    return {
        "trace_id": one.trace.id,
        "kind": one.kind,
        "label": one.member.label,
        "reason": one.member.reason,
        **one.verdict.model_dump(include={"verdict", "no_verdict", "critique", "raw"}),
        "cause": cause,
        "trace": one.trace.content,
    }
