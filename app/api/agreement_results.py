"""The two numbers, as each result that holds them gives them."""

from collections.abc import Iterator
from typing import Any, Self

from truerate.app.api.result import Result
from truerate.stats import Share
from truerate.steps import Line
from truerate.validation import (
    Agreement,
    FinalTest,
    FinalTestDetails,
    Round,
    RoundDetails,
    describe_final_test,
    describe_round,
    two_numbers,
)
from truerate.values import Frozen


class Count(Frozen):
    count: int
    total: int


class Contested(Frozen):
    """The part of each number on which reviewers differed."""

    catches: Count
    agrees: Count


class Worst(Frozen):
    """The two numbers if every label in doubt goes against the judge."""

    catches: float
    agrees: float


class TwoNumbers(Result):
    """The share of failures that the judge catches, and of good traces that it agrees on."""

    catches: Share
    agrees: Share
    no_verdict: int
    contested: Contested
    ties: int
    relabelled: int
    worst: Worst

    @classmethod
    def of(cls, measured: Agreement, /, **more: Any) -> Self:
        """`more` holds a subclass's own fields, where `measured` has none of that name."""
        shaped = {
            "contested": Contested(
                catches=Count(count=measured.contested_caught, total=measured.contested_failures),
                agrees=Count(count=measured.contested_agreed, total=measured.contested_good),
            ),
            "worst": Worst(catches=measured.worst[0], agrees=measured.worst[1]),
        }
        return cls.read_from(measured, **shaped, **more).described(_describe(measured))


class RoundResult(RoundDetails, TwoNumbers):
    """A tuning round."""


class FinalTestResult(FinalTestDetails, TwoNumbers):
    """A final test."""


def _describe(measured: Agreement) -> Iterator[Line]:
    if isinstance(measured, FinalTest):
        return describe_final_test(measured)
    return describe_round(measured) if isinstance(measured, Round) else two_numbers(measured)
