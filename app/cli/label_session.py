"""The question-and-answer loop of truerate label."""

from dataclasses import dataclass, field
from typing import TextIO

from truerate.app.cli.shell import say
from truerate.labels import (
    LABELS_TO_AIM_FOR,
    Label,
    NewLabel,
    Picked,
    Queue,
    Queued,
    good_overall,
    label_counts,
    labels_that_count,
    left_over,
    load_members,
    queued_traces,
    record_labels,
    withdraw_labels,
)
from truerate.project_folder import ProjectFolder
from truerate.projects import settle_labels
from truerate.reports import labelled, trace_lines
from truerate.traces import load_trace
from truerate.values import PassFail

KEYS = (
    "p pass, f fail, g good overall, s skip, u undo, q quit. "
    "Add ? for a close call, then your reason: f? it made up the date"
)
LEFT_OVER = (
    "The other unlabelled traces were left when the flagged ones were picked out or shown, "
    "so they would bias a test. Add new ones with: truerate import FILE"
)
_LABELS = {"p": PassFail.PASS, "pass": PassFail.PASS, "f": PassFail.FAIL, "fail": PassFail.FAIL}


@dataclass
class LabelSession:
    project: ProjectFolder
    mode: str
    queue: Queue
    reviewer: str
    for_tuning: bool
    answers: TextIO
    _passed_over: set[str] = field(default_factory=set)
    _given: list[list[Label]] = field(default_factory=list)

    def run(self) -> int:
        """Each label is on disk before the next trace shows. Returns how many were given."""
        try:
            while queued := queued_traces(
                self.project, self.mode, self.queue, 1, self._passed_over
            ):
                self._show(queued[0])
                if not self._ask(queued[0]):
                    break
            else:
                say(f"No more traces in the {self.queue} queue.")
                if self.queue == Queue.NEW and left_over(self.project, self.mode):
                    say(LEFT_OVER)
        except KeyboardInterrupt:
            say("")
        for mode in self.project.settings.modes:
            settle_labels(self.project, mode)
        return sum(map(len, self._given))

    def _show(self, queued: Queued) -> None:
        say(f"\n--- {queued.trace_id} --- {self._progress()}")
        trace = load_trace(self.project, queued.trace_id)
        say("\n".join(next(trace_lines(self.project, self.mode, [trace]))))
        if queued.picked == Picked.CONFLICT:
            for said in labels_that_count(self.project, self.mode, queued.trace_id):
                say(labelled(f"{said.reviewer} said {said.label}", said.reason or ""))
        say(f"\nFail means: {self.project.definition(self.mode)}")

    def _progress(self) -> str:
        if self.queue in (Queue.AUDIT, Queue.SUSPECTS):
            left = queued_traces(self.project, self.mode, self.queue, 10**9, self._passed_over)
            return f"{len(left):,} to go"
        counts = label_counts(load_members(self.project, self.mode))
        return f"so far {counts}; aim for {LABELS_TO_AIM_FOR} of each"

    def _ask(self, queued: Queued) -> bool:
        """False when the reviewer is done."""
        while True:
            say(KEYS)
            line = self.answers.readline()
            first, _, reason = line.strip().partition(" ")
            key, close_call = first.lower().removesuffix("?"), first.endswith("?")
            if not line or key in ("q", "quit"):
                return False
            if key in _LABELS:
                one = queued.labelled(
                    self.mode, _LABELS[key], self.reviewer, reason.strip(), close_call
                )
                self._store([one])
            elif key in ("g", "good"):
                self._store(self._good_overall(queued, reason.strip(), close_call))
            elif key in ("s", "skip"):
                self._passed_over.add(queued.trace_id)
            elif key in ("u", "undo") and self._given:
                withdraw_labels(self.project, (label.label_id for label in self._given.pop()))
            else:
                continue
            return True

    def _good_overall(self, queued: Queued, reason: str, close_call: bool) -> list[NewLabel]:
        asked = queued.labelled(self.mode, PassFail.PASS, self.reviewer, reason, close_call)
        passes = good_overall(
            self.project, queued.trace_id, self.reviewer, queued.picked, [self.mode]
        )
        return [
            asked.model_copy(update={"implied": True})
            if new.mode == self.mode
            else new.model_copy(update={"reason": asked.reason, "close_call": close_call})
            for new in passes
        ]

    def _store(self, labels: list[NewLabel]) -> None:
        given = [new.model_copy(update={"for_tuning": self.for_tuning}) for new in labels]
        self._given.append(record_labels(self.project, given))
