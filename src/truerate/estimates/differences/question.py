"""What a comparison asks, and the samples that stand for its two sides."""

from datetime import datetime
from typing import Self

from truerate.errors import BadInput
from truerate.judges import verdict_fields
from truerate.project_folder import ProjectFolder
from truerate.samples import condition_in
from truerate.steps import Step, step
from truerate.traces import Condition, quoted, value_text
from truerate.values import Frozen, digest


class Question(Frozen):
    """The options of `difference`."""

    judge: str
    field: str | None = None
    before: str | None = None
    after: str | None = None
    pair_on: str | None = None
    where: str | None = None
    during: str | None = None
    monitor: str | None = None
    traces: str | None = None
    sample: int | None = None

    @property
    def values(self) -> tuple[str | None, str | None]:
        return value_text(self.before), value_text(self.after)

    @property
    def names_two_values(self) -> bool:
        return len({*self.values} - {None}) == 2

    @property
    def subject(self) -> tuple[str | None, ...]:
        """What it asks, of whichever traffic."""
        return self.judge, self.field, *self.values, self.pair_on, self.where

    def condition(self, project: ProjectFolder, value: str | None) -> Condition | None:
        """What a trace must meet to be on the side of this value."""
        where = condition_in(project, self.where) if self.where else None
        if self.field is None:
            return where
        side = f"{quoted(self.field)} = {quoted(value or '')}"
        try:
            Condition.parse(side).refuse_verdicts(verdict_fields(project))
        except BadInput:
            raise BadInput(
                f"{self.field!r} holds a judge's verdicts, so it cannot name the sides to compare."
            ) from None
        return condition_in(project, where.text_with(side) if where else side)


class JudgedSample(Frozen):
    sample_id: str
    # None for a side that is labelled in full, and so was never judged.
    run_id: str | None = None
    fingerprint: str | None = None
    # Those of a monitor's window.
    start: datetime | None = None
    end: datetime | None = None


class Sides(Frozen):
    """A monitor's windows hold both values of a field. Any other sample holds one side alone."""

    question: Question
    before: tuple[JudgedSample, ...]
    after: tuple[JudgedSample, ...]
    # The file or monitor. None for the project's own traces.
    source: str | None
    # Inputs that only one side has, for each side.
    unpaired: tuple[int, int] = (0, 0)
    # Traces of the paired inputs, beyond one on each side.
    repeats: int = 0

    @property
    def samples(self) -> tuple[tuple[JudgedSample, ...], tuple[JudgedSample, ...]]:
        return self.before, self.after

    @property
    def are_windows(self) -> bool:
        return self.after[0].start is not None

    @property
    def names(self) -> list[str]:
        if self.question.field:
            return [value or "" for value in self.question.values]
        return [
            f"{side[0].start:%Y-%m-%d %H:%M} to {side[-1].end:%Y-%m-%d %H:%M} UTC"
            for side in self.samples
        ]

    @property
    def keys(self) -> list[str]:
        """Each side's identity. A window that took in late traces is still the same window."""
        asked = self.question
        return [
            digest(
                asked.judge, asked.field, name, asked.pair_on, asked.where, self.source,
                [str(one.start or one.sample_id) for one in side],
            )
            for name, side in zip(self.names, self.samples, strict=True)
        ]  # fmt: skip

    @property
    def difference_id(self) -> str:
        return digest(*self.keys)

    def with_samples(self, samples: list[tuple[JudgedSample, ...]]) -> Self:
        return self.model_copy(update=dict(zip(("before", "after"), samples, strict=True)))

    def asked_again(self, labels: int | None = None) -> Step:
        """With its periods as dates, so that it reads the same windows on any later day."""
        given = self.question.model_dump()
        if self.are_windows:
            before, after = (
                f"{side[0].start:%Y-%m-%dT%H:%M}Z..{side[-1].end:%Y-%m-%dT%H:%M}Z"
                for side in self.samples
            )
            given |= {"during": after} if given["field"] else {"before": before, "after": after}
        return step("difference", **given, labels=labels)
