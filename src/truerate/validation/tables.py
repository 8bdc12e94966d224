"""Tuning rounds and final tests: a judge version measured against labels."""

from datetime import datetime
from enum import StrEnum

from truerate.stats import Share
from truerate.store import Table
from truerate.values import Frozen


class Agreement(Frozen):
    """The two numbers. A no verdict is in its class's total, and in neither of its counts."""

    failures: int
    caught: int
    missed: int
    good: int
    agreed: int
    false_alarms: int
    no_verdict: int
    catches_rate: float
    catches_low: float
    catches_high: float
    agrees_rate: float
    agrees_low: float
    agrees_high: float
    failures_design_effect: float
    good_design_effect: float
    # The part of those counts on which reviewers differed.
    contested_failures: int = 0
    contested_caught: int = 0
    contested_good: int = 0
    contested_agreed: int = 0
    # Labels in doubt. A tie is in no count, and a relabelled trace counts by its blind label.
    ties: int = 0
    relabelled: int = 0
    # The two numbers if every label in doubt goes against the judge. Null if stored in format 1.
    catches_worst: float | None = None
    agrees_worst: float | None = None

    @property
    def worst(self) -> tuple[float, float]:
        if self.catches_worst is None or self.agrees_worst is None:
            return self.catches_rate, self.agrees_rate
        return self.catches_worst, self.agrees_worst

    @property
    def catches(self) -> Share:
        return Share(
            self.caught, self.failures, self.catches_rate, self.catches_low, self.catches_high
        )

    @property
    def agrees(self) -> Share:
        return Share(self.agreed, self.good, self.agrees_rate, self.agrees_low, self.agrees_high)


class RoundDetails(Frozen):
    judge: str
    number: int
    mode: str
    fingerprint: str
    run_id: str
    # Traces that are not blind: picked because of a verdict, or labelled with one in sight.
    apart_failures: int
    apart_caught: int
    apart_good: int
    apart_agreed: int
    # What differs from the judge's round before, in words.
    changed: tuple[str, ...]
    finished_at: datetime


class Round(RoundDetails, Agreement):
    """A judge version measured on the tuning split."""


class Outcome(StrEnum):
    BELOW_MINIMUM = "below_minimum"
    OVERFIT = "overfit"
    VALIDATED = "validated"


class FinalTestDetails(Frozen):
    # Also the id of its claim, and of the run that holds its verdicts.
    final_test_id: str
    judge: str
    mode: str
    test_set: int
    # Names the traces in the test, so that truerate.lock knows them without holding them.
    test_hash: str
    fingerprint: str
    model: str
    model_version: str | None
    reported_models: tuple[str, ...]
    outcome: Outcome
    below_minimum_allowed: bool
    warnings: tuple[str, ...]
    # Tests in format 1 left out the traces on which reviewers differed. Null where not known.
    conflicts_left_out: int | None = None
    finished_at: datetime


class FinalTest(FinalTestDetails, Agreement):
    """A judge version measured on a sealed test set."""


ROUNDS = Table("rounds", Round, key=("judge", "number"))
FINAL_TESTS = Table("final_tests", FinalTest, key=("final_test_id",))
