"""What a person sees, and can do, while a model is slow or failing."""

import threading

import pytest

from truerate.errors import Incomplete
from truerate.judges import calling, dispatch
from truerate.watching import Watcher, watched_by

from support.judging import MODEL, judge_all, make_traces, make_version, sound_judge
from support.model_server import Response, server_error

VERSION = make_version()
TRACES = make_traces(40)


class Person(Watcher):
    """Stops the run, as the studio's button or Ctrl-C does, once `has_seen_enough`."""

    def __init__(self, has_seen_enough, stop=Incomplete):
        self.notes, self.has_seen_enough, self.stop = [], has_seen_enough, stop

    def note(self, text):
        self.notes.append(text)

    def advance(self, done):
        if self.has_seen_enough(self):
            raise self.stop("Stopped.")


@pytest.mark.parametrize("stop", [Incomplete, KeyboardInterrupt])
def test_stop_sends_nothing_more_and_saves_the_calls_in_flight(tmp_path, server, stop):
    pressed = threading.Event()

    def reply(prompt):
        pressed.wait(60)
        return Response(sound_judge(prompt), delay=0.5)

    def three_are_out(_):
        return len(server.requests) == 3 and not pressed.set()

    server.reply = reply
    with watched_by(Person(three_are_out, stop)), pytest.raises(stop):
        judge_all(VERSION, TRACES, tmp_path, server)
    assert len(server.requests) == 3
    server.reply = sound_judge
    assert sum(v.cached for v in judge_all(VERSION, TRACES, tmp_path, server).values()) == 3


def test_a_hanging_model_is_named_and_does_not_hold_up_a_stop(tmp_path, server, monkeypatch):
    monkeypatch.setattr(calling, "SILENCE_SECONDS", 0.2)
    monkeypatch.setattr(dispatch, "GRACE_SECONDS", 0.1)
    server.reply = lambda _: Response(delay=600)
    person = Person(lambda self: len(self.notes) == 2)
    with watched_by(person), pytest.raises(Incomplete, match="Stopped"):
        judge_all(VERSION, TRACES, tmp_path, server)
    assert person.notes[1] == f"No reply from {MODEL} for 0.2 s. A call times out after 120 s."


@pytest.mark.parametrize(
    ("fault", "told"),
    [
        (server_error(502), "the provider failed with HTTP 502. Trying again."),
        (
            Response("", 429, {"Retry-After": "200"}),
            "the rate limit was hit. Trying again in 200 s.",
        ),
    ],
)
def test_a_fault_is_named_when_it_first_happens(tmp_path, server, fault, told):
    faults = [fault]
    server.reply = lambda prompt: faults.pop() if faults else sound_judge(prompt)
    person = Person(lambda self: "failed" in self.notes[-1])
    with watched_by(person), pytest.raises(Incomplete, match="Stopped"):
        judge_all(VERSION, TRACES[:1], tmp_path, server)
    assert person.notes[-1] == f"A call to {MODEL} failed: {told}"
