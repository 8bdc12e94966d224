"""Finding a value of a metadata field in which a judge's errors gather."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import orjson

from truerate.judges import run_verdicts, verdict_fields, without_fields
from truerate.labels import Member, load_members
from truerate.project_folder import ProjectFolder
from truerate.stats import ClassErrors, bunching_p
from truerate.traces import flat_fields, load_traces
from truerate.validation.tables import Round
from truerate.values import PassFail, digest

CHANCE = 0.05
FEWEST_TRACES = 5
FEWEST_ERRORS = 3
LONGEST_VALUE = 60


@dataclass(frozen=True)
class Bunch:
    field: str
    value: str
    errors: int
    traces: int
    other_errors: int
    other_traces: int
    # Allowing for every value of every field that was looked at.
    p: float


def find_bunch(project: ProjectFolder, tuned: Round) -> Bunch | None:
    """The value whose errors are furthest beyond chance, if any is."""
    members, verdicts = load_members(project, tuned.mode), run_verdicts(project, tuned.run_id)
    judged = [one for one in members.all if one.counts and one.trace_id in verdicts]
    wrong = {one.trace_id for one in judged if verdicts[one.trace_id].verdict != one.label}
    if len(wrong) < FEWEST_ERRORS:
        return None
    # A group's traces share their fields and their errors, so the test takes one of them.
    shuffled = sorted(judged, key=lambda one: digest(project.seed, "bunch", one.trace_id))
    tested = set({members.group_of[one.trace_id]: one for one in shuffled}.values())
    holders: dict[tuple[str, str], list[Member]] = defaultdict(list)
    hidden = verdict_fields(project)
    for trace in load_traces(project, [one.trace_id for one in judged]).values():
        for kind in set(_values(without_fields(trace.fields, hidden))):
            holders[kind].append(members.by_id[trace.id])
    kinds = {
        kind: Counter((one.label, one.trace_id in wrong) for one in held if one in tested)
        for kind, held in sorted(holders.items())
        if FEWEST_TRACES <= len(tested.intersection(held)) < len(tested)
    }
    whole = Counter((one.label, one.trace_id in wrong) for one in tested)

    def chance(kind: tuple[str, str]) -> float:
        classes = (
            ClassErrors(*_errors_of(kinds[kind], label), *_errors_of(whole, label))
            for label in PassFail
        )
        return bunching_p(classes, len(kinds))

    worst = min(kinds, key=chance, default=None)
    if worst is None or chance(worst) >= CHANCE:
        return None
    traces, errors = len(holders[worst]), sum(one.trace_id in wrong for one in holders[worst])
    return Bunch(*worst, errors, traces, len(wrong) - errors, len(judged) - traces, chance(worst))


def _errors_of(cells: Counter[tuple[PassFail | None, bool]], label: PassFail) -> tuple[int, int]:
    return cells[label, True], cells[label, True] + cells[label, False]


def _values(fields: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for name, item in flat_fields(fields):
        if isinstance(item, str | int):
            text = item if isinstance(item, str) else orjson.dumps(item).decode()
            if 0 < len(text) <= LONGEST_VALUE:
                yield name, text
