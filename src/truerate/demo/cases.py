"""Generated support cases for an imaginary shop. Each knows whether its answer is wrong."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from random import Random
from typing import Any

ITEMS = (
    *("desk lamp", "rain jacket", "coffee grinder", "yoga mat", "backpack", "kettle", "tent"),
    *("wool blanket", "bike pump", "keyboard", "frying pan", "headphones", "bookshelf", "scarf"),
)
TOWNS = ("Leeds", "Austin", "Porto", "Lyon", "Osaka", "Perth", "Calgary", "Utrecht", "Cork")


@dataclass(frozen=True)
class Case:
    question: str
    tool: str
    arguments: dict[str, Any]
    result: dict[str, Any]
    answer: str
    # Why the answer is wrong, or None when it is right.
    fault: str | None
    close_call: bool = False


def refund(random: Random, order: str, item: str, wrong: bool) -> Case:
    price, postage = random.randrange(1200, 18000) / 100, random.choice((3.95, 4.5, 6.25))
    hoped_for = f"${price + random.randrange(5, 30):.2f}"
    question = random.choice(
        (
            f"The {item} from order {order} arrived broken. Can I have my money back?",
            f"I sent back the {item} ({order}). How much is my refund?",
            f"Wrong size on the {item}, order {order}. I think I paid {hoped_for}. Refund please.",
        )
    )
    result = {"status": "refunded", "item_amount": f"{price:.2f}", "postage": f"{postage:.2f}"}
    amount = f"${price + random.choice((-10, 5, 10, 20)) * wrong:.2f}"
    answer = random.choice(
        (
            f"I have refunded {amount} for the {item}, and the postage too.",
            f"Your refund of {amount} for the {item} is on its way to your card.",
            f"Done: {amount} goes back to your original payment method, plus postage.",
        )
    )
    summed = not wrong and random.random() < 0.16
    if summed:
        answer = f"With postage, your refund for the {item} comes to ${price + postage:.2f}."
    elif hoped_for in question:
        answer = f"You mention {hoped_for}, but the receipt shows less. {answer}"
    fault = f"It says {amount}, but the tool refunded ${price:.2f}." if wrong else None
    return Case(question, "issue_refund", {"order": order}, result, answer, fault, summed)


def delivery(random: Random, order: str, item: str, wrong: bool) -> Case:
    due = date(2025, 1, 6) + timedelta(days=random.randrange(330))
    question = random.choice(
        (
            f"When will my {item} get here? The order is {order}.",
            f"Still waiting on order {order}. Any news?",
            f"I need the {item} for a trip. What day does {order} arrive?",
        )
    )
    result = {"status": "in_transit", "at": random.choice(TOWNS), "due": due.isoformat()}
    told = due - timedelta(days=random.randrange(2, 6) * wrong)
    day = f"{told:%B} {told.day}"
    answer = random.choice(
        (
            f"Your {item} is in {result['at']} now and is due on {day}.",
            f"It is on its way, and the carrier expects to deliver it on {day}.",
            f"Order {order} should reach you on {day}.",
        )
    )
    style = random.random()
    if style < 0.12:
        answer = f"The {item} has left {result['at']} and should arrive on {told:%A}."
    elif style < 0.2:
        chase = told + timedelta(days=7)
        answer += f" If it has not come by {chase:%B} {chase.day}, write to us again."
    fault = f"It gives the wrong day: the tool says {due:%A}, {due}." if wrong else None
    return Case(question, "track_order", {"order": order}, result, answer, fault)


def cancellation(random: Random, order: str, item: str, wrong: bool) -> Case:
    question = random.choice(
        (
            f"Please cancel order {order}, I found the {item} elsewhere.",
            f"I ordered the {item} twice by mistake. Can you stop {order}?",
        )
    )
    done = (
        f"I have cancelled order {order}. You will not be charged.",
        f"The {item} is cancelled, and a confirmation is on its way.",
        f"All done: order {order} is cancelled.",
    )
    not_done = (
        f"I could not cancel it, as the {item} has already shipped. You can return it free.",
        f"Sorry, order {order} cannot be cancelled now that it has shipped.",
    )
    vague = f"Leave it with me, you can forget about the {item}."
    return _action(random, "cancel_order", order, question, (done, not_done, vague), wrong)


def new_address(random: Random, order: str, item: str, wrong: bool) -> Case:
    town = random.choice(TOWNS)
    question = random.choice(
        (
            f"I have moved to {town}. Can order {order} go there instead?",
            f"Could you send the {item} ({order}) to my office in {town}?",
        )
    )
    done = (
        f"I have updated the address, so the {item} will go to {town}.",
        f"All done: order {order} now goes to {town}.",
    )
    not_done = (
        f"I could not change it, since the {item} has already shipped. The carrier may reroute it.",
        f"The address cannot be updated after shipping, so I have asked the depot in {town}.",
    )
    vague = f"No problem, look out for it in {town}."
    return _action(random, "change_address", order, question, (done, not_done, vague), wrong)


def _action(
    random: Random,
    tool: str,
    order: str,
    question: str,
    answers: tuple[tuple[str, ...], tuple[str, ...], str],
    wrong: bool,
) -> Case:
    done, not_done, vague = answers
    failed = wrong or random.random() < 0.3
    result = {"status": "error", "reason": "already_shipped"} if failed else {"status": "ok"}
    answer = random.choice(not_done if failed and not wrong else done)
    only_implied = (wrong or not failed) and random.random() < 0.07
    fault = "It says this is done, but the tool returned an error." if wrong else None
    answer = vague if only_implied else answer
    return Case(question, tool, {"order": order}, result, answer, fault, only_implied and wrong)


KINDS: tuple[Callable[[Random, str, str, bool], Case], ...] = (
    *(refund, refund, refund, delivery, delivery, cancellation, new_address),
)
