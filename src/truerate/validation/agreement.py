"""The two numbers, and the bars that they must clear."""

from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

from truerate.labels import Member, Members
from truerate.stats import Share, design_effect, share
from truerate.validation.tables import Agreement
from truerate.values import PassFail

MINIMUM = Fraction(80, 100)
TARGET = Fraction(90, 100)


class Judged(NamedTuple):
    # None where its reviewers are tied.
    label: PassFail | None
    verdict: PassFail | None
    group: str
    # Its reviewers differed, whether or not a majority or a resolution has decided it.
    contested: bool = False
    # Its label was changed once its verdict could be known. `label` is the one from before.
    relabelled: bool = False

    @property
    def in_doubt(self) -> bool:
        return self.label is None or self.relabelled


def majority(labels: Iterable[PassFail]) -> PassFail | None:
    """None for a tie."""
    votes = Counter(labels)
    if votes[PassFail.FAIL] == votes[PassFail.PASS]:
        return None
    return max(votes, key=votes.__getitem__)


def measure_agreement(judged: Iterable[Judged]) -> Agreement:
    """Needs a trace of each class. A no verdict counts against the judge.

    The ranges cover every way in which the labels in doubt could be settled.
    """
    traces = list(judged)
    cells = Counter((trace.label, trace.verdict) for trace in traces)
    fail, good = PassFail.FAIL, PassFail.PASS
    contested = [trace for trace in traces if trace.contested]
    ways = both_ways(traces) if any(trace.in_doubt for trace in traces) else ()
    numbers: dict[str, float] = {}
    for label, name, total in ((fail, "catches", "failures"), (good, "agrees", "good")):
        found, effect = _share_right(traces, label)
        shares = [found, *(_share_right(way, label)[0] for way in ways)]
        numbers |= {
            total: found.total,
            f"{total}_design_effect": effect,
            f"{name}_rate": found.rate,
            f"{name}_low": min(one.low for one in shares),
            f"{name}_high": max(one.high for one in shares),
            f"{name}_worst": min(one.rate for one in shares),
        }
    counts = {
        "caught": cells[fail, fail],
        "missed": cells[fail, good],
        "agreed": cells[good, good],
        "false_alarms": cells[good, fail],
        "no_verdict": cells[fail, None] + cells[good, None],
        "ties": sum(trace.label is None for trace in traces),
        "relabelled": sum(trace.relabelled for trace in traces),
        "contested_failures": sum(trace.label == fail for trace in contested),
        "contested_caught": sum(trace.label == fail == trace.verdict for trace in contested),
        "contested_good": sum(trace.label == good for trace in contested),
        "contested_agreed": sum(trace.label == good == trace.verdict for trace in contested),
    }
    return Agreement.model_validate(numbers | counts)


def both_ways(traces: Sequence[Judged]) -> tuple[list[Judged], list[Judged]]:
    """The traces with every label in doubt settled against the judge, and then in its favour."""
    against, in_favour = ([trace for trace in traces if not trace.in_doubt] for _ in range(2))
    for trace in traces:
        for label in PassFail if trace.in_doubt else ():
            # A no verdict is wrong under either label, so it can only lower each number.
            way = in_favour if label == trace.verdict else against
            way.append(Judged(label, trace.verdict, trace.group, trace.contested))
    return against, in_favour


def both_above(agreement: Agreement, bar: Fraction) -> bool:
    """However the labels in doubt are settled."""
    return min(agreement.worst) > float(bar)


def above_but_for_doubt(agreement: Agreement, bar: Fraction) -> bool:
    """Whether only the labels in doubt keep the judge from clearing the bar."""
    lowest = min(agreement.catches_rate, agreement.agrees_rate)
    return lowest > float(bar) and not both_above(agreement, bar)


def _share_right(traces: Sequence[Judged], label: PassFail) -> tuple[Share, float]:
    """Of the traces with this label, the share with the same verdict, and its design effect."""
    sizes = Counter(trace.group for trace in traces if trace.label == label)
    hits = Counter(trace.group for trace in traces if trace.label == label == trace.verdict)
    if not sizes:
        return Share(0, 0, 0, 0, 1), 1
    effect = design_effect((size, hits[group]) for group, size in sorted(sizes.items()))
    return share(hits.total(), sizes.total(), effect), effect


def as_judged(members: Members, member: Member, verdict: PassFail | None) -> Judged:
    group = members.group_of[member.trace_id]
    relabelled = member.relabelled and member.blind_label is not None
    return Judged(member.blind_label, verdict, group, member.contested, relabelled)
