"""Dealing stored traces into slices, and checking first that they have the fields."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from truerate.errors import BadInput
from truerate.project_folder import ProjectFolder
from truerate.samples.parts import condition_in, traces_without_text
from truerate.settings import FieldMapping
from truerate.traces import (
    FEWEST_TRACES,
    OTHER,
    NotComparable,
    SliceKey,
    Trace,
    flat_fields,
    large_slices,
    slice_value,
)

# Names the part that a trace is in, or gives None if it is in none.
PartOf = Callable[[Trace], Hashable | None]


@dataclass(frozen=True)
class Slicing:
    fields: tuple[str, ...]
    mapping: FieldMapping
    # Largest first.
    named: dict[SliceKey, int]
    # How many slices were folded into the other one.
    folded: int

    @classmethod
    def of(
        cls,
        project: ProjectFolder,
        fields: Sequence[str],
        traces: Iterable[Trace],
        fewest: int = FEWEST_TRACES,
    ) -> Self:
        mapping = project.settings.fields
        sizes = Counter(_key(trace, fields, mapping) for trace in traces)
        named = {key: sizes[key] for key in large_slices(sizes, fewest)}
        return cls(tuple(fields), mapping, named, len(sizes) - len(named))

    @property
    def keys(self) -> list[SliceKey]:
        return [*self.named, *[OTHER] * bool(self.folded)]

    def __call__(self, trace: Trace) -> SliceKey:
        key = _key(trace, self.fields, self.mapping)
        return key if key in self.named else OTHER


def _key(trace: Trace, fields: Sequence[str], mapping: FieldMapping) -> SliceKey:
    return tuple(slice_value(trace.named(name, mapping)) for name in fields)


def meeting(project: ProjectFolder, where: str | None, part_of: PartOf) -> PartOf:
    """As `part_of`, with no part for a trace that does not meet the condition."""
    if not where:
        return part_of
    condition, mapping = condition_in(project, where), project.settings.fields

    def part_if_met(trace: Trace) -> Hashable | None:
        try:
            met = condition.holds_for(lambda name: trace.named(name, mapping))
        except NotComparable:
            return None
        return part_of(trace) if met else None

    return part_if_met


def unheld_fields(
    project: ProjectFolder, traces: Iterable[Trace], names: Sequence[str]
) -> tuple[list[str], list[str]]:
    """Those of the names in which no trace has a value, and then some fields that they do have."""
    mapping, unheld = project.settings.fields, list(names)
    present: dict[str, object] = {}
    for place, trace in enumerate(traces):
        unheld = [name for name in unheld if slice_value(trace.named(name, mapping)) is None]
        if not unheld:
            break
        if place < 100:
            present |= dict(flat_fields(trace.fields))
    return unheld, list(present)


def require_fields_in(
    project: ProjectFolder, traces: Iterable[Trace], names: Sequence[str], option: str, kind: str
) -> None:
    unheld, present = unheld_fields(project, traces, names)
    if unheld:
        # It comes with the readers, which load Arrow.
        from truerate.traces import field_list

        raise BadInput(
            f"No {kind} trace has a value in {unheld[0]!r}, which was given as {option}. Name a "
            "field that they have.",
            excerpt=field_list([*present, "source_file"]),
        )


def require_fields(
    project: ProjectFolder, sample_ids: Sequence[str], names: Sequence[str], option: str = "--by"
) -> None:
    """Refuses a field that no trace of these samples has. Call it before they are judged."""
    if names:
        traces = fields_of_samples(project, sample_ids, names)
        require_fields_in(project, traces, names, option, "sampled")


def fields_of_samples(
    project: ProjectFolder, sample_ids: Sequence[str], names: Sequence[str]
) -> Iterator[Trace]:
    rows = "(FROM {stored.sampled_traces} WHERE sample_id IN (SELECT unnest($ids::VARCHAR[])))"
    return traces_without_text(project, rows, names, ids=list(sample_ids))
