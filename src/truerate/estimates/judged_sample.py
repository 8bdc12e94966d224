"""A judged sample with its weight, as one side of a difference uses it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Self

from truerate.estimates.tables import Estimate


@dataclass(frozen=True)
class JudgedSample:
    sample_id: str
    run_id: str
    fingerprint: str
    # How many of its population each sampled trace stands for.
    weight: float
    start: datetime
    end: datetime

    @classmethod
    def of(cls, estimate: Estimate) -> Self:
        weight = estimate.population_size / estimate.sampled
        at = estimate.estimated_at
        return cls(estimate.sample_id, estimate.run_id, estimate.fingerprint, weight, at, at)
