"""Where the judge and the reviewers differ, and why."""

import getpass
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from truerate.app.api.base import ProjectBase
from truerate.app.api.progress import printable
from truerate.app.api.result import Result
from truerate.arguments import not_with, only_with
from truerate.errors import BadInput
from truerate.labels import load_members, undo_relabels
from truerate.project_folder import ProjectFolder
from truerate.projects import settle_labels
from truerate.reports import labelled, trace_lines
from truerate.steps import Advice, Line, advise, prefixed, step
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
from truerate.values import PassFail
from truerate.wording import counted

_KEYS = {str(number): cause for number, cause in enumerate(Cause, 1)}


class DisagreedTrace(Result):
    trace_id: str
    kind: str
    # The reviewer's.
    label: PassFail | None
    reason: str | None
    # The judge's.
    verdict: PassFail | None
    no_verdict: str | None
    critique: str | None
    raw: str | None
    cause: Cause | None
    trace: dict[str, Any]


class Disagreements(Result):
    judge: str
    disagreements: tuple[DisagreedTrace, ...]
    # For each cause that has been given.
    remedies: dict[str, Advice]


class CauseRecorded(Result):
    judge: str
    trace_id: str
    cause: Cause
    remedy: Advice


class RelabelUndone(Result):
    trace_id: str
    withdrawn: int
    # The one that counts again. None on a tie.
    label: PassFail | None


class DisagreementMethods(ProjectBase):
    def disagreements(
        self,
        judge: str | None = None,
        *,
        round: int | None = None,
        test: bool = False,
        review: bool = False,
        trace: str | None = None,
        cause: str | None = None,
        undo: bool = False,
        reviewer: str | None = None,
    ) -> Disagreements | CauseRecorded | RelabelUndone:
        """The missed failures, flagged good traces and no verdicts of a round or the final `test`.

        `trace` with `cause` records the cause of one. `review` asks for each cause in turn.
        `trace` with `undo` takes back the labels that it was given once its verdict could be known.
        """
        not_with("--test", test, round=round)
        not_with("--trace", trace, review=review)
        only_with("--review or --trace", review or trace, reviewer=reviewer)
        only_with("--trace ID", trace, undo=undo)
        not_with("--undo", undo, cause=cause, round=round, test=test, reviewer=reviewer)
        project = self._open()
        judge = project.judge_name(judge)
        if undo and trace is not None:
            return _undo(project, project.judge(judge).mode, trace)
        if (trace is None) != (cause is None) or cause not in (None, *Cause):
            raise BadInput(f"--trace ID goes with --cause, which is one of: {', '.join(Cause)}.")
        measured = finished_test(project, judge) if test else chosen_round(project, judge, round)
        record = partial(
            record_cause, project, judge, measured, reviewer=reviewer or getpass.getuser()
        )
        if trace is not None and cause is not None:
            record(trace, given := Cause(cause))
            advice = remedy(project, judge, given)
            result = CauseRecorded(judge=judge, trace_id=trace, cause=given, remedy=advice)
            return result.described([prefixed(f"Recorded. {CAUSE_MEANINGS[given]}. ", advice)])
        found = find_disagreements(project, measured)
        traces = trace_lines(project, measured.mode, (one.trace for one in found))
        shown = {one.trace.id: _lines(one, lines) for one, lines in zip(found, traces, strict=True)}
        if review:
            _review(shown, causes_of(project, judge), record)
        causes = {one: why for one, why in causes_of(project, judge).items() if one in shown}
        listed = [_listed(one, causes.get(one.trace.id), shown[one.trace.id]) for one in found]
        remedies = {
            str(why): remedy(project, judge, why) for why in Cause if why in causes.values()
        }
        listing = [] if review else [line for one in listed for line in (*one.lines, "")]
        return Disagreements(judge=judge, disagreements=listed, remedies=remedies).described(
            [*listing, *_summary(judge, found, causes, remedies)]
        )


def _undo(project: ProjectFolder, mode: str, trace_id: str) -> RelabelUndone:
    if not (withdrawn := undo_relabels(project, mode, [trace_id])):
        raise BadInput(f"The trace {trace_id} has no relabel to undo.")
    settle_labels(project, mode)
    label = load_members(project, mode).by_id[trace_id].label
    return RelabelUndone(trace_id=trace_id, withdrawn=withdrawn, label=label).described(
        [f"Undone. The label of {trace_id} is {label or 'not agreed'} again."]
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
        print(printable("\n".join(["", *lines, "", menu])), file=sys.stderr)
        key = None
        while key not in (*_KEYS, "s"):
            print("The cause's number, s to skip or q to quit:", file=sys.stderr, flush=True)
            try:
                key = input().strip().lower()
            except EOFError:
                return
            if key == "q":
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


def _listed(one: Disagreement, cause: Cause | None, lines: list[str]) -> DisagreedTrace:
    return DisagreedTrace.read_from(
        one.verdict,
        kind=one.kind,
        label=one.member.label,
        reason=one.member.reason,
        cause=cause,
        trace=one.trace.content,
    ).described([*lines, f"  Cause: {CAUSE_MEANINGS[cause]}"] if cause else lines)


def _summary(
    judge: str,
    found: Sequence[Disagreement],
    causes: Mapping[str, Cause],
    remedies: Mapping[str, Advice],
) -> Iterator[Line]:
    kinds = Counter(one.kind for one in found)
    yield ", ".join(counted(count, kind) for kind, count in kinds.items()) or "No disagreements."
    for cause, count in Counter(causes.values()).most_common():
        yield prefixed(f"  {CAUSE_MEANINGS[cause]}: {count:,}. ", remedies[cause])
    if left := len(found) - len(causes):
        review = step("disagreements", judge=judge, review=True)
        yield advise(f"  No cause yet: {left:,}.", review.to("give each one, and get its remedy"))
