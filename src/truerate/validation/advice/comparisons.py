"""Two judge versions side by side, on the tuning traces that both have judged."""

import difflib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from truerate.errors import BadInput, Refused
from truerate.judges import (
    Run,
    StoredVerdict,
    changed_parts,
    describe_changes,
    find_run,
    run_verdicts,
    stored_version,
)
from truerate.labels import Member, Members, Split, load_members
from truerate.project_folder import ProjectFolder
from truerate.stats import paired_p
from truerate.steps import step
from truerate.validation.agreement import as_judged, measure_agreement
from truerate.validation.descriptions import describe_model, two_numbers
from truerate.validation.rounds import chosen_round, rounds_of
from truerate.validation.tables import Agreement, Round
from truerate.values import PassFail
from truerate.wording import AGREES, CATCHES, counted, listed

CHANCE = 0.05
_IDS_SHOWN = 8


@dataclass(frozen=True)
class Entrant:
    """A run on the tuning split, under the name that people know it by."""

    name: str
    run: Run


@dataclass(frozen=True)
class ComparedRun:
    name: str
    fingerprint: str
    model: str
    agreement: Agreement
    cost_per_thousand: float | None


@dataclass(frozen=True)
class Change:
    """Within one class: the traces that only the second gets right, and only the first."""

    fixed: tuple[str, ...]
    broken: tuple[str, ...]
    p: float

    @property
    def conclusion(self) -> str:
        if self.p >= CHANCE:
            return "within chance"
        return f"{'better' if len(self.fixed) > len(self.broken) else 'worse'}, beyond chance"


@dataclass(frozen=True)
class Comparison:
    first: ComparedRun
    second: ComparedRun
    traces: int
    catches: Change
    agrees: Change
    changed: tuple[str, ...]
    prompt_diff: tuple[str, ...]


def round_entrant(project: ProjectFolder, tuned: Round) -> Entrant:
    run = find_run(project, tuned.run_id)
    assert run is not None, "a round is recorded after its run"
    return Entrant(f"{tuned.judge}:{tuned.number}", run)


def named_round(project: ProjectFolder, name: str | None, judge: str | None = None) -> Round:
    """`JUDGE` is its latest round, `JUDGE:N` its round N, and `N` that round of `judge`."""
    if name is None or name in project.settings.judges:
        return chosen_round(project, project.judge_name(name))
    given, _, number = name.rpartition(":")
    if not (number.isascii() and number.isdecimal() and len(number) < 9):
        project.judge_name(given or name)
        raise BadInput(f"{name!r} names no round. Write JUDGE, JUDGE:N or N, where N is a number.")
    return chosen_round(project, project.judge_name(given or judge), int(number))


def round_before(project: ProjectFolder, tuned: Round) -> Round:
    """The latest earlier round of another version."""
    for one in reversed(rounds_of(project, tuned.judge)):
        if one.number < tuned.number and one.fingerprint != tuned.fingerprint:
            return one
    raise Refused(
        "no_round",
        f"{tuned.judge} has no earlier version to compare with. Change it, then tune again.",
        step("tune", judge=tuned.judge),
        step("compare", judge=tuned.judge, model="MODEL").to("try another model"),
    )


def compare_rounds(project: ProjectFolder, first: Round, second: Round) -> Comparison:
    return compare(project, round_entrant(project, first), round_entrant(project, second))


Verdicts = Mapping[str, StoredVerdict]


def shared_traces(
    project: ProjectFolder, entrants: Sequence[Entrant]
) -> tuple[Members, list[Member], list[Verdicts]]:
    """The mode's members, those in tuning that all have judged, and each entrant's verdicts."""
    first = entrants[0]
    for other in entrants:
        if other.run.mode != first.run.mode:
            raise BadInput(
                f"{first.name} judges {first.run.mode} and {other.name} judges {other.run.mode}. "
                "Only judges of one failure mode share labels."
            )
    members = load_members(project, first.run.mode)
    verdicts: list[Verdicts] = [run_verdicts(project, one.run.run_id) for one in entrants]
    shared = [
        one
        for one in members.dealt_to(Split.TUNING)
        if one.blind and all(one.trace_id in own for own in verdicts)
    ]
    if not {one.blind_label for one in shared} >= set(PassFail):
        raise Refused(
            "not_ready",
            f"{listed([one.name for one in entrants])} do not share tuning traces of both kinds.",
            step("tune", judge=first.run.judge),
        )
    return members, shared, verdicts


def compare(project: ProjectFolder, first: Entrant, second: Entrant) -> Comparison:
    """Against today's labels, as a round counts them. Ties widen the ranges, and fix nothing."""
    members, shared, (before, after) = shared_traces(project, (first, second))
    catches, agrees = (
        _change([one for one in shared if one.blind_label == label], members, before, after)
        for label in (PassFail.FAIL, PassFail.PASS)
    )
    old, new = (stored_version(project, one.run.fingerprint) for one in (first, second))
    diff = difflib.unified_diff(
        old.wording.splitlines(), new.wording.splitlines(), first.name, second.name, lineterm=""
    )
    return Comparison(
        compared_run(project, first, shared, members, before),
        compared_run(project, second, shared, members, after),
        len(shared),
        catches,
        agrees,
        changed_parts(old.parts, new.parts),
        tuple(diff),
    )


def describe_comparison(found: Comparison) -> Iterator[str]:
    for side in (found.first, found.second):
        cost = side.cost_per_thousand
        yield f"{side.name}, on {side.model}"
        yield from (f"  {line}" for line in two_numbers(side.agreement))
        yield f"  Cost: {'not known' if cost is None else f'${cost:,.3f} for 1,000 traces'}"
    yield f"From the first to the second, on the same {counted(found.traces, 'tuning trace')}"
    yield f"  Changed: {describe_changes(found.changed) if found.changed else 'nothing'}"
    for name, change in ((CATCHES, found.catches), (AGREES, found.agrees)):
        counts = f"{len(change.fixed):,} fixed, {len(change.broken):,} broken"
        yield f"  {name}: {counts}; {change.conclusion} ({describe_p(change.p)})"
        for kind, trace_ids in (("fixed", change.fixed), ("broken", change.broken)):
            if trace_ids:
                more = ", ..." if len(trace_ids) > _IDS_SHOWN else ""
                yield f"    {kind}: {', '.join(trace_ids[:_IDS_SHOWN])}{more}"
    if found.prompt_diff:
        yield from ("", *found.prompt_diff)


def describe_p(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def _change(
    chosen: Sequence[Member], members: Members, before: Verdicts, after: Verdicts
) -> Change:
    was, now = (
        {one.trace_id for one in chosen if verdicts[one.trace_id].verdict == one.blind_label}
        for verdicts in (before, after)
    )
    gains = Counter(members.group_of[trace_id] for trace_id in now)
    gains.subtract(members.group_of[trace_id] for trace_id in was)
    return Change(tuple(sorted(now - was)), tuple(sorted(was - now)), paired_p(gains.values()))


def compared_run(
    project: ProjectFolder,
    entrant: Entrant,
    shared: Sequence[Member],
    members: Members,
    verdicts: Verdicts,
) -> ComparedRun:
    run, version = entrant.run, stored_version(project, entrant.run.fingerprint)
    model = describe_model(version.name, version.model_version)
    agreement = measure_agreement(
        as_judged(members, one, verdicts[one.trace_id].verdict) for one in shared
    )
    # Reading a field is free, and says nothing of what that judge costs to run.
    cost = None if run.cost is None or version.is_recorded else 1000 * run.cost / run.traces
    return ComparedRun(entrant.name, run.fingerprint, model, agreement, cost)
