"""Labels drawn at random within strata, and the limits of their weighted mean."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from truerate.errors import BadInput
from truerate.stats.counts import Z, check_part
from truerate.stats.jeffreys import Margins
from truerate.stats.search import last_true

# Cressie and Read's family runs from the likelihood ratio (0), whose limits are too tight on few
# failures, to Pearson's (1), whose lower limit is. At a third it tracks Jeffreys limits.
POWER = 1 / 3


class Stratum(NamedTuple):
    size: float
    labelled: float
    failures: float
    skipped: float = 0
    """Traces that were drawn and reached, but given no label. Not part of `labelled`."""

    @property
    def mirrored(self) -> "Stratum":
        """The same stratum, counting good traces in place of failures."""
        return self._replace(failures=self.labelled - self.failures)

    def effective(self, design_effect: float) -> "Stratum":
        """The counts that independent traces would have, when the sample came in groups.

        Labels are drawn one by one, so they share a group only as far as they fill the stratum.
        """
        if not self.size:
            return self
        crowding = 1 + (design_effect - 1) * (self.labelled + self.skipped) / self.size
        return Stratum(self.size / design_effect, *(count / crowding for count in self[1:]))


def checked_strata(strata: Iterable[Iterable[float]]) -> tuple[Stratum, ...]:
    checked = []
    for number, given in enumerate(strata, 1):
        counts = tuple(given) if isinstance(given, Iterable) else ()
        if len(counts) not in (3, 4):
            raise BadInput(f"stratum {number} must be (size, labelled, failures), not {given!r}.")
        stratum, of = Stratum(*counts), f" of stratum {number}"
        check_part("labelled" + of, stratum.labelled, "its size", stratum.size)
        check_part("failures" + of, stratum.failures, "labelled", stratum.labelled)
        check_part("skipped" + of, stratum.skipped, "the rest", stratum.size - stratum.labelled)
        checked.append(stratum)
    if not any(stratum.labelled for stratum in checked):
        raise BadInput("strata must hold at least one labelled trace.")
    return tuple(checked)


def total_size(strata: Iterable[Stratum]) -> float:
    return sum(stratum.size for stratum in strata)


def stratified_margins(strata: Sequence[Stratum]) -> Margins:
    """The share of failures over strata of known size, with its 95% limits.

    The limits cover skipped traces, and strata with no label, as all failures and as none.
    """
    seen = [stratum for stratum in strata if stratum.labelled]
    if not seen:
        return Margins(0.5, 0.5, 0.5)
    rate = sum(s.size * s.failures / s.labelled for s in seen) / total_size(seen)
    low = 1 - _highest([stratum.mirrored for stratum in strata])
    return Margins(rate, max(0.0, rate - low), max(0.0, _highest(strata) - rate))


def _highest(strata: Sequence[Stratum]) -> float:
    """The highest weighted mean that the labels do not reject.

    Adding up each stratum's own margin would make the range grow with the number of strata. This
    one is the same however a stratum is cut, so finer strata cost nothing.
    """
    size = total_size(strata)
    reached = [(s.size / size, s.labelled + s.skipped, s.failures + s.skipped) for s in strata]
    unseen = sum(weight for weight, labels, _ in reached if not labels)
    cells = [cell for cell in reached if cell[1]]

    def likeliest(pull: float) -> list[float]:
        # Each stratum's most likely rate once the mean is pulled up by a Lagrange multiplier.
        rates = []
        for weight, labels, failures in cells:
            force = pull * weight
            gap = force - labels
            root = math.sqrt(gap**2 + 4 * force * failures)
            rates.append((gap + root) / (2 * force) if gap > 0 else 2 * failures / (root - gap))
        return rates

    def fits(log_pull: float) -> bool:
        divergence = 0.0
        for (_, labels, failures), rate in zip(cells, likeliest(math.exp(log_pull)), strict=True):
            for seen, chance in ((failures, rate), (labels - failures, 1 - rate)):
                if seen > 0:
                    divergence += seen * ((seen / labels / max(chance, 1e-300)) ** POWER - 1)
        return 2 * divergence / (POWER * (POWER + 1)) <= Z**2

    rates = likeliest(math.exp(last_true(fits, -5.1, 25.0, steps=24)))
    return unseen + sum(cell[0] * rate for cell, rate in zip(cells, rates, strict=True))
