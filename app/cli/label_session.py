"""The question-and-answer loop of truerate label."""

import sys
from contextlib import suppress

from truerate.app.api.labels import Labelling
from truerate.app.api.wording import LABELS_TO_AIM_FOR, Question, Queue, labelled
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
        if session.has_left_over():
            say(LEFT_OVER)


def _show(session: Labelling, question: Question) -> None:
    (mode,) = question.modes
    if session.queue in (Queue.AUDIT, Queue.SUSPECTS):
        progress = f"{session.to_go():,} to go"
    else:
        progress = f"so far {session.progress()[mode].counts}; aim for {LABELS_TO_AIM_FOR} of each"
    say(f"\n--- {question.trace_id} --- {progress}")
    say("\n".join(session.lines(question)))
    for said in question.conflicting:
        say(labelled(f"{said.reviewer} said {said.label}", said.reason or ""))
    say(f"\nFail means: {question.definitions[mode]}")


def _ask(session: Labelling, question: Question) -> bool:
    """False when the reviewer is done."""
    while True:
        say(KEYS)
        line = sys.stdin.readline()
        first, _, reason = line.strip().partition(" ")
        key, why, close_call = first.lower().removesuffix("?"), reason.strip(), first.endswith("?")
        if not line or key in ("q", "quit"):
            return False
        if key in ("p", "pass", "f", "fail"):
            session.answer(question, fail=key[0] == "f", why=why, close_call=close_call)
        elif key in ("g", "good"):
            session.good_overall(question, why=why, close_call=close_call)
        elif key in ("s", "skip"):
            session.skip(question)
        elif key in ("u", "undo") and session.can_undo:
            session.undo()
        else:
            continue
        return True
