"""What a round's two numbers would be at other cut-offs. It reads tuning traces alone."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count, pairwise

from truerate.judges import run_verdicts
from truerate.labels import Split, load_members
from truerate.project_folder import ProjectFolder
from truerate.validation.agreement import as_judged
from truerate.validation.tables import Round
from truerate.values import CutOff, PassFail
from truerate.wording import percent

SPREAD_ROWS = 7


@dataclass(frozen=True)
class AtCutOff:
    value: float
    catches: float
    agrees: float

    @property
    def merit(self) -> tuple[float, float]:
        """Both numbers must clear a bar, so the lower one decides."""
        return min(self.catches, self.agrees), self.catches + self.agrees


@dataclass(frozen=True)
class CutOffs:
    # fail_below or fail_above.
    setting: str
    current: AtCutOff
    suggested: AtCutOff
    table: tuple[AtCutOff, ...]
    # Failures lie on the side of the scale that passes.
    is_reversed: bool

    def clears_more(self, bars: Iterable[float]) -> bool:
        return any(self.current.merit[0] <= bar < self.suggested.merit[0] for bar in bars)

    def lines(self) -> Iterator[str]:
        yield f"{self.setting:>10}  catches  agrees"
        marks = {self.suggested: "  suggested", self.current: "  now"}
        for row in self.table:
            shares = f"{percent(row.catches):>7}  {percent(row.agrees):>6}"
            yield f"{row.value:>10.12g}  {shares}{marks.get(row, '')}"
        yield self.advice

    @property
    def advice(self) -> str:
        if self.is_reversed:
            other = "fail_above" if self.setting == "fail_below" else "fail_below"
            return f"Failures lie at the other end of the scale. Try {other} in truerate.toml."
        if self.suggested == self.current:
            return "No other cut-off does better on the tuning traces."
        return (
            f"Set {self.setting} = {self.suggested.value:.12g} in truerate.toml and tune again, "
            "which makes no new call. It was picked on these traces, so expect a little less of it "
            "in the final test."
        )


def cut_offs_of(project: ProjectFolder, tuned: Round, now: CutOff) -> CutOffs:
    import numpy as np

    members, verdicts = load_members(project, tuned.mode), run_verdicts(project, tuned.run_id)
    scored = [
        (as_judged(members, one, None).label, verdicts[one.trace_id].score)
        for one in members.dealt_to(Split.TUNING)
        if one.blind and one.trace_id in verdicts
    ]
    # Turned so that higher is more suspect. No score is NaN, which is wrong at any cut-off.
    sign = -1 if now.fails_below else 1
    failures, good = (
        sign * np.array([score for label, score in scored if label == side], dtype=float)
        for side in (PassFail.FAIL, PassFail.PASS)
    )

    def at(value: float) -> AtCutOff:
        caught, agreed = (failures > sign * value).sum(), (good <= sign * value).sum()
        return AtCutOff(value, int(caught) / (len(failures) or 1), int(agreed) / (len(good) or 1))

    levels = sorted({score for _, score in scored if score is not None})
    current, others = at(now.value), [at(_between(*gap)) for gap in pairwise(levels)]
    others = [
        one for one in others if (one.catches, one.agrees) != (current.catches, current.agrees)
    ]
    suggested = max([current, *others], key=lambda one: one.merit)
    spread = others[:: len(others) // SPREAD_ROWS + 1]
    table = sorted({current, suggested, *spread}, key=lambda one: one.value)
    sums = [one.catches + one.agrees - 1 for one in (current, *others)]
    whole = sum(score is not None for _, score in scored) >= 0.9 * len(scored)
    return CutOffs(
        now.setting, current, suggested, tuple(table), whole and -min(sums) > max(*sums, 0.3)
    )


def _between(low: float, high: float) -> float:
    """A short number in the middle half of the gap.

    >>> _between(0.31, 0.72), _between(2, 3), _between(40, 80)
    (0.5, 2.5, 60.0)
    """
    middle, leeway = low / 2 + high / 2, high / 4 - low / 4
    rounded = (round(middle, digits) for digits in count(-1))
    return next(value for value in rounded if abs(value - middle) <= leeway)
