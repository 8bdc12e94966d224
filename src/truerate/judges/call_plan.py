"""What a run will ask, worked out before any call is paid for."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from truerate.errors import BadInput
from truerate.judges.dispatch import is_another_model
from truerate.judges.prompt import needed_placeholders
from truerate.judges.questions import Questioner
from truerate.judges.version import JudgeVersion
from truerate.models import (
    CHARACTERS_PER_TOKEN,
    REPLY_TOKENS,
    Answer,
    Cache,
    CallOptions,
    NoVerdict,
    Price,
    Question,
    Reply,
)
from truerate.traces import CUT_IN_LOG, TOO_MANY_TO_BE_CHANCE, Trace, is_cut
from truerate.wording import counted


@dataclass(frozen=True, slots=True)
class Plan:
    traces: int
    to_ask: int
    calls: int
    characters: int
    # One that has an answer already.
    known: Question | None

    def describe(self, model: str, price: Price | None) -> str:
        text = f"{counted(self.calls, 'call')} to {model} for {counted(self.to_ask, 'trace')}"
        if self.to_ask < self.traces:
            text += f" (the other {self.traces - self.to_ask:,} need none)"
        if price is None:
            return f"{text}. The cost is not known."
        cost = price.of(self.characters / CHARACTERS_PER_TOKEN, self.to_ask * REPLY_TOKENS)
        return f"{text}, " + ("under $0.01." if cost < 0.01 else f"about ${cost:,.2f}.")


def usable_answer(cache: Cache, question: Question, options: CallOptions) -> Answer | None:
    """What needs no call. A failure may lie in text that a log cut, so that gets no verdict."""
    if is_cut(question.body):
        return Answer(Reply(CUT_IN_LOG, NoVerdict.CUT_IN_LOG))
    answer = cache.answer(question.key)
    if answer is None and question.unpinned_key:
        answer = cache.adopt_unpinned(question)
    return None if answer is None or is_another_model(answer.reply, options) else answer


def make_plan(
    questioner: Questioner, traces: Iterable[Trace], cache: Cache, options: CallOptions
) -> Plan:
    version = questioner.version
    unseen = list(version.seen_fields)
    empty = needed_placeholders(version)
    to_ask: set[int] = set()
    total = characters = 0
    known = None
    for trace in traces:
        total += 1
        unseen = [name for name in unseen if trace.field_value(name) is None]
        empty = {typed: fills for typed, fills in empty.items() if not fills(trace)}
        question = questioner.question(trace)
        if answer := usable_answer(cache, question, options):
            known = known if answer.reply.stop or answer.reply.is_empty else question
        elif hash(question.key) not in to_ask:
            to_ask.add(hash(question.key))
            characters += len(question.body)
    if to_ask and unseen:
        raise BadInput(
            f"The judge should see the field {unseen[0]}, but none of these "
            f"{counted(total, 'trace')} has it. Check its name in the judge's inputs and slots "
            "in truerate.toml, and that the traces' file holds it."
        )
    if to_ask and empty and total >= TOO_MANY_TO_BE_CHANCE:
        raise BadInput(
            f"{next(iter(empty))} in the prompt would be empty for all {total:,} of these traces. "
            "Check that their file holds it. If retrieved context has another name there, import "
            "the file again with --context FIELD --reread."
        )
    calls = math.ceil(len(to_ask) / version.batch)
    return Plan(total, len(to_ask), calls, characters + calls * len(questioner.prefix), known)


def price_for(version: JudgeVersion, options: CallOptions) -> Price | None:
    price = version.price
    if price is None and options.max_cost is not None:
        raise BadInput(
            f"A cost limit cannot be kept, because the price of {version.name} is not known. "
            "Limit the number of calls instead."
        )
    return price
