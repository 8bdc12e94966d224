"""Corrected failure rates."""

from datetime import datetime
from enum import StrEnum
from typing import Literal

from truerate.store.table import Table
from truerate.store.tables.measurements import Outcome
from truerate.store.tables.traces import Population
from truerate.values import Frozen


class Basis(StrEnum):
    """What the rate rests on."""

    FINAL_TEST = "final_test"
    RECENT_AUDITS = "recent_audits"
    OWN_AUDIT = "own_audit"


class Estimate(Frozen):
    estimate_id: str
    judge: str
    mode: str
    fingerprint: str
    rate: float
    low: float
    high: float
    raw_rate: float
    flagged: int
    sampled: int
    no_verdict: int
    design_effect: float
    # The sample has fewer, or more, flags than the final test's numbers allow.
    contradiction: Literal["too_few", "too_many"] | None
    basis: Basis = Basis.FINAL_TEST
    # The audits behind it, when the final test is not.
    audit_ids: tuple[str, ...] = ()
    audit_dates: tuple[datetime, ...] = ()
    audit_labels: int = 0
    final_test_id: str
    outcome: Outcome
    # An audit has shown that the final test no longer describes the judge.
    drifted: bool = False
    model_confirmed: bool
    sample_id: str
    run_id: str
    population: Population
    population_size: int
    left_out: int
    source: str | None
    window_start: datetime | None
    window_end: datetime | None
    cost: float | None
    estimated_at: datetime


ESTIMATES = Table("estimates", Estimate, key=("estimate_id",))
