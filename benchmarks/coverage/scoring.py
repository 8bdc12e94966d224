"""Collecting simulated ranges, and summing them up by method."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

BASELINE = "PPI++ (glide-py)"


class Ranged(Protocol):
    @property
    def rate(self) -> float: ...
    @property
    def low(self) -> float: ...
    @property
    def high(self) -> float: ...


class Range(NamedTuple):
    rate: float
    low: float
    high: float


@dataclass(frozen=True)
class Summary:
    method: str
    runs: int
    holds: list[float]
    """One for each setting, as is `widths`."""
    widths: list[float]
    zero_width: float
    efficiency: float | None
    """The baseline's mean squared error over this method's, about the sample's own rate."""
    efficiency_on_traffic: float | None

    @property
    def mean(self) -> float:
        return float(np.mean(self.holds))

    @property
    def worst(self) -> float:
        return min(self.holds)

    @property
    def width(self) -> float:
        return float(np.mean(self.widths))


class Scores:
    def __init__(self) -> None:
        self._trials: dict[str, dict[object, list[tuple[float, ...]]]] = defaultdict(
            lambda: defaultdict(list)
        )

    def add(
        self, method: str, setting: object, found: Ranged, truth: float, own: float | None = None
    ) -> None:
        """`truth` is the traffic's rate, which a range must hold, and `own` the sample's."""
        width = found.high - found.low
        errors = (found.rate - (truth if own is None else own)) ** 2, (found.rate - truth) ** 2
        trial = (found.low <= truth <= found.high, width, width <= 0, *errors)
        self._trials[method][setting].append(trial)

    def summaries(self) -> dict[str, Summary]:
        means = {
            method: np.array([np.mean(trials, axis=0) for trials in settings.values()])
            for method, settings in self._trials.items()
        }
        found = {}
        for method, mean in means.items():
            gains = [None, None]
            if BASELINE in means:
                gains = np.exp(np.log(means[BASELINE][:, 3:] / mean[:, 3:]).mean(axis=0)).tolist()
            runs = min(len(trials) for trials in self._trials[method].values())
            holds, widths = mean[:, 0].tolist(), mean[:, 1].tolist()
            found[method] = Summary(method, runs, holds, widths, mean[:, 2].mean(), *gains)
        return found
