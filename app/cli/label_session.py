"""The question-and-answer loop of truerate label."""

import sys
from contextlib import suppress
from typing import NamedTuple

from truerate.app.api.labels import Labelling
from truerate.app.api.wording import LABELS_TO_AIM_FOR, Question, Queue, counted, labelled
from truerate.app.cli.shell import say
from truerate.errors import BadInput
from truerate.steps import advise, step

KEYS = (
    "p pass, f fail, g good overall, s skip, u undo, q quit. "
    "Add ? for a close call, then your reason: f? it made up the date"
)
LEFT_OVER = advise(
    "The other unlabelled traces were left when the flagged ones were picked out or shown, "
    "so they would bias a test.",
    step("import_traces", source="FILE").to("add new ones"),
)


def ask_in_terminal(session: Labelling) -> None:
    with suppress(KeyboardInterrupt):
        while question := session.next():
            _show(session, question)
            try:
                if not _ask(session, question):
                    return
            except BadInput as refusal:
                say(refusal.advice)
        say(f"No more traces in the {session.queue} queue.")
        if held := session.to_go():
            say(f"Others are reading {counted(held, 'trace')}, which come back if left unanswered.")
        if session.queue in (Queue.CONFLICTS, Queue.RECHECK):
            for mode, count in session.waiting_in(session.queue).items():
                if mode != session.mode:
                    there = step("label", mode=mode, queue=session.queue.value)
                    say(advise(f"It holds {counted(count, 'trace')} for {mode}.", there))
        if session.has_left_over():
            say(LEFT_OVER)
        elif session.queue == Queue.NEW and not (held or session.still_skipped()):
            say(advise("", step("import_traces", source="FILE").to("add more")))


def _show(session: Labelling, question: Question) -> None:
    if session.queue in (Queue.AUDIT, Queue.SUSPECTS):
        progress = f"{session.to_go():,} to go"
    else:
        counts = session.progress()[question.modes[0]].counts
        progress = f"so far {counts}; aim for {LABELS_TO_AIM_FOR} of each"
    say(f"\n--- {question.trace_id} --- {progress}")
    say("\n".join(session.lines(question)))
    for said in question.conflicting:
        say(labelled(f"{said.reviewer} said {said.label}", said.reason or ""))


class _Typed(NamedTuple):
    key: str
    why: str = ""
    close_call: bool = False


def _ask(session: Labelling, question: Question) -> bool:
    """Asks about each of the trace's modes in turn. False when the reviewer is done."""
    answers: dict[str, _Typed] = {}
    for mode in question.modes:
        say(f"\nFail means: {question.definitions[mode]}")
        answers[mode] = typed = _read_key(session)
        if typed.key == "g":
            session.good_overall(question, why=typed.why, close_call=typed.close_call)
        elif typed.key == "s":
            session.skip(question)
        elif typed.key == "u":
            session.undo()
        if typed.key not in "pf":
            return typed.key != "q"
    failing = {mode: typed for mode, typed in answers.items() if typed.key == "f"}
    # A trace has one reason. Where something fails, it is about that.
    about = (failing or answers).values()
    why = "; ".join(typed.why for typed in about if typed.why)
    close_call = any(typed.close_call for typed in about)
    session.answer(question, fail=list(failing), why=why, close_call=close_call)
    return True


def _read_key(session: Labelling) -> _Typed:
    words = ["pass", "fail", "good", "skip", "quit", *(["undo"] if session.can_undo else [])]
    while True:
        say(KEYS)
        if not (line := sys.stdin.readline()):
            return _Typed("q")
        first, _, reason = line.strip().partition(" ")
        key = first.lower().removesuffix("?")
        if any(key in (word, word[0]) for word in words):
            return _Typed(key[0], reason.strip(), first.endswith("?"))
