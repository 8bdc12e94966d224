"""How many labels and sampled traces it takes to reach a wanted margin."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from truerate.errors import BadInput
from truerate.stats.allocation import FEWEST_LABELS, verdict_risks
from truerate.stats.audited import audited_rate
from truerate.stats.corrected import corrected_rate
from truerate.stats.counts import Z, check_share
from truerate.stats.search import last_true

MOST_LABELS = 100_000
SAMPLE_SIZES: list[int] = [digit * 10**power for power in range(2, 9) for digit in (1, 2, 5)]
FEWEST_A_CLASS = 20


@dataclass(frozen=True)
class ByAudit:
    sampled: int
    flagged_labels: int
    passed_labels: int

    @property
    def labels(self) -> int:
        return self.flagged_labels + self.passed_labels


@dataclass(frozen=True)
class ByFinalTest:
    sampled: int
    fail_labels: int
    pass_labels: int

    @property
    def labels(self) -> int:
        return self.fail_labels + self.pass_labels


@dataclass(frozen=True)
class MarginPlan:
    """Two ways to a range of twice `margin`. None where over `MOST_LABELS` would not do."""

    margin: float
    expected_rate: float
    by_audit: ByAudit | None
    by_final_test: ByFinalTest | None


def plan_margin(
    *,
    caught: float,
    failures: float,
    agreed: float,
    good: float,
    rate: float,
    margin: float,
    sample_effect: float = 1.0,
    test_effects: tuple[float, float] = (1.0, 1.0),
) -> MarginPlan:
    """The least work whose expected counts give a range no wider than plus or minus `margin`.

    Traces in groups are worth fewer: give the design effect of a sample, and those of a test's
    failures and good traces.
    """
    check_share("caught", caught, "failures", failures)
    check_share("agreed", agreed, "good", good)
    if not 0.001 <= margin <= 0.5:
        raise BadInput(f"margin must be between 0.001 and 0.5, not {margin!r}.")
    if not 0 < rate < 1:
        raise BadInput(f"rate must be between 0 and 1, not {rate!r}.")
    # A test with no miss does not promise a judge with none.
    catches, alarms = (caught + 0.5) / (failures + 1), (good - agreed + 0.5) / (good + 1)
    return MarginPlan(
        margin,
        rate,
        _by_audit(catches, alarms, rate, margin, sample_effect),
        _by_final_test(catches, alarms, rate, margin, sample_effect, test_effects)
        if catches > alarms
        else None,
    )


def likely_rate(
    *, caught: float, failures: float, agreed: float, good: float, flagged: float, sampled: float
) -> float:
    """A rate to plan on. Unlike the corrected rate it is never 0, which would promise too much."""
    flag_rate = (flagged + 0.5) / (sampled + 1)
    among_flagged, among_rest = verdict_risks(caught, failures, agreed, good, flag_rate)
    return flag_rate * among_flagged.chance + (1 - flag_rate) * among_rest.chance


def _by_audit(
    catches: float, alarms: float, rate: float, margin: float, effect: float
) -> ByAudit | None:
    flags = rate * catches + (1 - rate) * alarms
    shares, risks = (flags, 1 - flags), (rate * catches / flags, rate * (1 - catches) / (1 - flags))
    claims = [part * math.sqrt(risk * (1 - risk)) for part, risk in zip(shares, risks, strict=True)]

    def plan(labels: float) -> ByAudit:
        flagged, passed = (max(FEWEST_LABELS, math.ceil(labels * c / sum(claims))) for c in claims)
        room = max(flagged / flags, passed / (1 - flags))
        return ByAudit(_sample_size(effect * rate * (1 - rate), margin, room), flagged, passed)

    def width(tried: ByAudit) -> float:
        drawn = zip(shares, (tried.flagged_labels, tried.passed_labels), risks, strict=True)
        found = audited_rate(
            [(max(n, tried.sampled * part), n, n * r) for part, n, r in drawn], design_effect=effect
        )
        return found.high - found.low

    labels = _fewest(lambda labels: width(plan(labels)) <= 2 * margin)
    return plan(labels) if labels else None


def _by_final_test(
    catches: float,
    alarms: float,
    rate: float,
    margin: float,
    effect: float,
    test_effects: tuple[float, float],
) -> ByFinalTest | None:
    flags = rate * catches + (1 - rate) * alarms
    sampled = _sample_size(effect * flags * (1 - flags) / (catches - alarms) ** 2, margin)
    claims = [
        rate * math.sqrt(test_effects[0] * catches * (1 - catches)),
        (1 - rate) * math.sqrt(test_effects[1] * alarms * (1 - alarms)),
    ]

    def plan(labels: float) -> ByFinalTest:
        fails, passes = (max(FEWEST_A_CLASS, math.ceil(labels * c / sum(claims))) for c in claims)
        return ByFinalTest(sampled, fails, passes)

    def reaches(tried: ByFinalTest) -> bool:
        failures, good = tried.fail_labels / test_effects[0], tried.pass_labels / test_effects[1]
        found = corrected_rate(
            caught=failures * catches,
            failures=failures,
            agreed=good * (1 - alarms),
            good=good,
            flagged=sampled / effect * flags,
            sampled=sampled / effect,
        )
        return found.high - found.low <= 2 * margin

    labels = _fewest(lambda labels: reaches(plan(labels)))
    return plan(labels) if labels else None


def _sample_size(variance: float, margin: float, at_least: float = 0) -> int:
    """A round size whose own error is under half the margin. Judging is cheaper than labelling."""
    needed = max(at_least, variance * (2 * Z / margin) ** 2)
    return next((size for size in SAMPLE_SIZES if size >= needed), SAMPLE_SIZES[-1])


def _fewest(enough: Callable[[float], bool]) -> float | None:
    return last_true(enough, MOST_LABELS, 1, steps=18) if enough(MOST_LABELS) else None
