"""One table of slices, whichever command it comes from."""

from collections.abc import Hashable, Mapping, Sequence

from truerate.estimates.part_rates import PartRate
from truerate.estimates.tables import SlicedTraffic, SliceFigures
from truerate.stats import Ranged, Share, apart_from_the_rest, looks_among
from truerate.traces import OTHER, SliceKey


class Slice(SliceFigures):
    # Each field's value as text, or None where the traces have none.
    slice: dict[str, str | None]
    catches: Share | None
    agrees: Share | None

    @property
    def name(self) -> str:
        values = ["(none)" if value is None else value for value in self.slice.values()]
        return values[0] if self.folded else " / ".join(values)


class SliceTable(SlicedTraffic):
    by: tuple[str, ...]
    slices: tuple[Slice, ...]


def as_slices(
    by: Sequence[str], keys: Sequence[SliceKey], folded: int, parts: Mapping[Hashable, PartRate]
) -> tuple[Slice, ...]:
    keys = [key for key in keys if key in parts]
    found, total = [parts[key] for key in keys], sum(parts[key].traffic for key in keys)
    columns = (
        [_ranged(one, one.traffic) for one in found],
        [_ranged(one.catches, one.catches.total) if one.catches else None for one in found],
        [_ranged(one.agrees, one.agrees.total) if one.agrees else None for one in found],
    )
    looks = sum(map(looks_among, columns))
    apart = [apart_from_the_rest(column, looks - looks_among(column)) for column in columns]
    other = "other"
    while (other,) * len(by) in keys:
        other += " (small slices)"
    return tuple(
        Slice(
            slice=dict(zip(by, key or (other,) * len(by), strict=True)),
            folded=folded if key == OTHER else 0,
            traffic=round(one.traffic),
            share=one.traffic / (total or 1),
            sampled=one.counts.traces,
            flagged=one.counts.flagged,
            no_verdict=one.counts.no_verdict,
            differs=differs,
            catches_differs=catches_differs,
            agrees_differs=agrees_differs,
            **{name: getattr(one, name) for name in _AS_THEY_ARE},
        )
        for key, one, differs, catches_differs, agrees_differs in zip(
            keys, found, *apart, strict=True
        )
    )


_AS_THEY_ARE = ("catches", "agrees", "rate", "low", "high", "why_no_rate", "basis", "labels")


def _ranged(one: PartRate | Share, size: float) -> Ranged | None:
    if one.rate is None or one.low is None or one.high is None:
        return None
    return Ranged(one.rate, one.low, one.high, size)
