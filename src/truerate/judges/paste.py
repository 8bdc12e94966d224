"""Copy and paste, for people whose only model is a chat assistant."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from truerate.errors import BadInput
from truerate.judges.dispatch import FAILED_RUNS
from truerate.judges.prompt import batch_id
from truerate.judges.questions import Questioner
from truerate.judges.version import JudgeVersion
from truerate.models import Answer, Cache, CallOptions, Reply, storable
from truerate.traces import Trace


@dataclass(frozen=True, slots=True)
class PastePrompt:
    text: str
    traces: int
    # All that wait, these among them.
    waiting: int


@dataclass(frozen=True, slots=True)
class Pasted:
    answered: int
    # Left out of the answer, or in it twice. They come again in the next prompt.
    missing: int
    waiting: int


def next_prompt(cache_dir: Path, version: JudgeVersion) -> PastePrompt | None:
    """The same prompt until it is answered. None when nothing waits."""
    with Cache(cache_dir) as cache:
        questions, waiting = cache.waiting(version.fingerprint, version.batch)
    if not questions:
        return None
    text = Questioner(version, CallOptions(cache_dir)).request(questions).text
    return PastePrompt(text, len(questions), waiting)


def accept_answer(cache_dir: Path, version: JudgeVersion, answer: str) -> Pasted:
    """Keeps the assistant's answer to `next_prompt`."""
    parser = Questioner(version, CallOptions(cache_dir)).parser
    with Cache(cache_dir) as cache:
        asked, waiting = cache.waiting(version.fingerprint, version.batch)
        if not asked:
            raise BadInput("No trace is waiting for a pasted answer, so nothing was stored.")
        answered = [q for q in asked if parser.read_entry(answer, batch_id(q.body))]
        if not answered and len(asked) > 1:
            raise BadInput(
                "That answer has a verdict for none of the ids in the prompt, so nothing was "
                "stored. Paste the assistant's whole reply to the latest prompt."
            )
        # An assistant that will not judge a trace must not hold the run up for ever.
        left_out = [question for question in asked if question not in answered]
        answered += [q for q in left_out if cache.count_failure(q.key) >= FAILED_RUNS]
        cache.keep(Answer(Reply(storable(answer)), len(asked)), answered, sent=False)
    return Pasted(len(answered), len(asked) - len(answered), waiting - len(answered))


def has_pasted_answers(
    cache_dir: Path, version: JudgeVersion, traces: Iterable[Trace] | Callable[[], Iterable[Trace]]
) -> bool:
    """Whether a person has pasted, and so seen, a verdict on any of these traces."""
    if not version.paste:
        return False
    questioner = Questioner(version, CallOptions(cache_dir))
    with Cache(cache_dir) as cache:
        given = traces() if callable(traces) else traces
        return any(cache.answer(questioner.question(trace).key) for trace in given)


def drop_waiting(cache_dir: Path, version: JudgeVersion) -> None:
    """Empties the queue, as when a final test is abandoned and its traces are sealed again."""
    with Cache(cache_dir) as cache:
        cache.set_waiting(version.fingerprint, ())
