"""Generated support conversations, as a chat product would log them."""

import json
from dataclasses import dataclass
from datetime import datetime, timedelta
from random import Random
from typing import Any

from truerate.demo.cases import ITEMS, KINDS, Case

DAYS = 28
_OPENINGS = ("", "", "Hi. ", "Hello! ", "Good morning. ", "Sorry to bother you. ", "Quick one: ")
_SMALL_TALK = (
    ("Is anyone there?", "Yes, I am here. How can I help?"),
    ("I have a problem with an order.", "Sorry to hear that. Which order is it?"),
    ("Can you look something up for me?", "Of course. What is the order number?"),
)
_CLOSINGS = ("", "", " Anything else?", " Thanks for your patience.", " Sorry for the trouble.")


@dataclass(frozen=True)
class Conversation:
    record: dict[str, Any]
    case: Case
    time: datetime


def generate_conversations(
    prefix: str, count: int, failure_rate: float, until: datetime, by_email: float | None = None
) -> list[Conversation]:
    """The same prefix gives the same conversations, spread over the days before `until`.

    `by_email` is the failure rate of that one channel, where it has its own.
    """
    random = Random(prefix)
    conversations = []
    for number in range(1, count + 1):
        order, item = f"A{random.randrange(10_000, 99_999)}", random.choice(ITEMS)
        channel = random.choice(("web", "web", "app", "email"))
        rate = by_email if by_email and channel == "email" else failure_rate
        case = random.choice(KINDS)(random, order, item, random.random() < rate)
        started = until - timedelta(days=DAYS) * (1 - number / (count + 1))
        record = {
            "id": f"{prefix}-{number:04}",
            "timestamp": f"{started:%Y-%m-%dT%H:%M:%S}Z",
            "channel": channel,
            "messages": _messages(random, case),
        }
        conversations.append(Conversation(record, case, started))
    return conversations


def _messages(random: Random, case: Case) -> list[dict[str, Any]]:
    messages: list[dict[str, Any]] = []
    if random.random() < 0.3:
        asked, answered = random.choice(_SMALL_TALK)
        messages += [{"role": "user", "content": asked}, {"role": "assistant", "content": answered}]
    function = {"name": case.tool, "arguments": json.dumps(case.arguments)}
    call = {"id": "call_1", "type": "function", "function": function}
    return [
        *messages,
        {"role": "user", "content": random.choice(_OPENINGS) + case.question},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "call_1", "content": json.dumps(case.result)},
        {"role": "assistant", "content": case.answer + random.choice(_CLOSINGS)},
    ]
