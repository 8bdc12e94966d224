"""Copy and paste, for people whose only model is a chat assistant."""

from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from truerate.errors import BadInput, Incomplete
from truerate.judges.call_plan import make_plan, usable_answer
from truerate.judges.dispatch import FAILED_RUNS
from truerate.judges.kinds.prompted import PromptedVersion, prompted
from truerate.judges.prompt import batch_id
from truerate.judges.questions import PromptQuestioner
from truerate.judges.version import Example, JudgeVersion, Traces, Verdict
from truerate.models import Answer, Cache, CallOptions, Question, Reply, storable
from truerate.settings import JudgeSettings
from truerate.steps import step
from truerate.traces import Trace
from truerate.wording import counted

PASTE_BATCH = 10


class PasteVersion(PromptedVersion):
    chosen_by = "paste"
    needs_a_person = True

    @classmethod
    def own_fields(
        cls, judge: JudgeSettings, prompt: str, examples: Sequence[Example]
    ) -> dict[str, Any]:
        batch = judge.batch if "batch" in judge.model_fields_set else PASTE_BATCH
        return super().own_fields(judge, prompt, examples) | {"batch": batch}

    @property
    def is_batched(self) -> bool:
        # Even one trace has an id, so that an answer to another prompt is noticed.
        return True

    def verdicts(
        self, traces: Traces, options: CallOptions, title: str
    ) -> Generator[Verdict, None, None]:
        questioner = PromptQuestioner(self, options)
        missing: dict[str, Question] = {}
        with Cache(options.cache_dir) as cache:
            # Planning refuses a field that no trace has, before a person does any work.
            make_plan(questioner, traces(), cache, options)
            for trace in traces():
                question = questioner.question(trace)
                if answer := usable_answer(cache, question, options):
                    yield questioner.verdict(trace.id, question, answer, cached=True)
                else:
                    missing[question.key] = question
            cache.set_waiting(self.fingerprint, missing.values())
        if missing:
            raise Incomplete(
                "This judge works by copy and paste, and needs answers for "
                f"{counted(len(missing), 'trace')}. Give them, then run this again.",
                step("paste", judge=options.judge),
            )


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
    text = _questioner(cache_dir, version).request(questions).text
    return PastePrompt(text, len(questions), waiting)


def accept_answer(cache_dir: Path, version: JudgeVersion, answer: str) -> Pasted:
    """Keeps the assistant's answer to `next_prompt`."""
    parser = _questioner(cache_dir, version).parser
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


def has_pasted_answers(cache_dir: Path, version: JudgeVersion, traces: Iterable[Trace]) -> bool:
    """Whether a person has pasted, and so seen, a verdict on any of these traces."""
    if not version.needs_a_person:
        return False
    questioner = _questioner(cache_dir, version)
    with Cache(cache_dir) as cache:
        return any(cache.answer(questioner.question(trace).key) for trace in traces)


def drop_waiting(cache_dir: Path, version: JudgeVersion) -> None:
    """Empties the queue, as when a final test is abandoned and its traces are sealed again."""
    with Cache(cache_dir) as cache:
        cache.set_waiting(version.fingerprint, ())


def _questioner(cache_dir: Path, version: JudgeVersion) -> PromptQuestioner:
    return PromptQuestioner(prompted(version), CallOptions(cache_dir))
