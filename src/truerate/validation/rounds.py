"""Tuning rounds: one judge version measured on the tuning split."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from math import isclose

from truerate.errors import Refused
from truerate.judges import (
    JudgeVersion,
    Purpose,
    Run,
    changed_parts,
    current_version,
    ensure_examples,
    examples_for,
    in_blind_order,
    refuse_leaks,
    refuse_values_of_other_versions,
    request_text,
    run_id_for,
    run_judge,
    run_verdicts,
    stored_version,
)
from truerate.labels import (
    Members,
    Split,
    assign_splits,
    few_labels_warning,
    load_members,
    refuse_empty_tuning_class,
    refuse_unless_ready,
    state_of_test_set,
    with_splits_assigned,
)
from truerate.models import CallOptions
from truerate.project_folder import ProjectFolder
from truerate.steps import step
from truerate.validation.agreement import Judged, as_judged, measure_agreement
from truerate.validation.tables import ROUNDS, Agreement, Round
from truerate.values import PassFail, now
from truerate.watching import watcher

_MOST_RESCORED = 10
HOW_RESCORED = (
    f"The newest {_MOST_RESCORED} rounds are scored against today's labels, and any others as they "
    "were at the time."
)


def split_for_tuning(project: ProjectFolder, judge: str) -> Members:
    mode = project.judge(judge).mode
    # A mistake in the prompt is the cheaper thing to fix, so it is reported first.
    current_version(project, judge)
    refuse_unless_ready(project, load_members(project, mode))
    members = assign_splits(project, mode)
    refuse_empty_tuning_class(project, members)
    if warning := few_labels_warning(members):
        watcher().note(warning)
    return members


def version_for_tuning(project: ProjectFolder, judge: str, members: Members) -> JudgeVersion:
    ensure_examples(project, judge, members)
    version = current_version(project, judge)
    refuse_leaks(project, judge, version, members)
    return version


def judge_tuning(
    project: ProjectFolder,
    judge: str,
    version: JudgeVersion,
    members: Members,
    options: CallOptions,
) -> Run:
    trace_ids = [member.trace_id for member in members.dealt_to(Split.TUNING)]
    purpose = Purpose.REPEAT if options.cache_salt else Purpose.TUNING
    traces = partial(in_blind_order, project, trace_ids)
    refuse_values_of_other_versions(project, judge, version, traces)
    recorded = version.recorded_digest(traces)
    return run_judge(
        project,
        judge,
        version,
        traces,
        options,
        run_id=run_id_for(version, options, purpose, judge, members.mode, trace_ids, *recorded),
        purpose=purpose,
        title="Tuning traces",
    )


def record_round(project: ProjectFolder, judge: str, run: Run, members: Members) -> Round:
    """A round that repeats the judge's last one exactly is that round."""
    with project.store.lock():
        last = next(reversed(rounds_of(project, judge)), None)
        new = _score(project, judge, run.run_id, run.fingerprint, members)
        if last is not None:
            if _same_numbers(new, last):
                return last
            before, after = (stored_version(project, one.fingerprint) for one in (last, new))
            changed = changed_parts(before.parts, after.parts)
            if (new.failures, new.good) != (last.failures, last.good) or not changed:
                changed += ("the labels",)
            new = new.model_copy(update={"number": last.number + 1, "changed": changed})
        project.store.append(ROUNDS, [new])
        return new


def rounds_of(project: ProjectFolder, judge: str) -> list[Round]:
    return project.store.find(ROUNDS, "number", judge=judge)


def round_of_version(project: ProjectFolder, mode: str, fingerprint: str) -> Round | None:
    """The version's latest round, under whichever name the judge had then."""
    found = project.store.find(ROUNDS, "finished_at, number", mode=mode, fingerprint=fingerprint)
    return next(reversed(found), None)


def chosen_round(project: ProjectFolder, judge: str, number: int | None = None) -> Round:
    """The round with that number, or the latest."""
    found = [one for one in rounds_of(project, judge) if number in (None, one.number)]
    if not found:
        which = "tuning round yet" if number is None else f"round {number}"
        raise Refused("no_round", f"{judge} has no {which}.", step("tune", judge=judge))
    return found[-1]


def rescored(project: ProjectFolder, past: Round) -> Round:
    """The round's verdicts against today's labels, with no call and nothing stored."""
    members = load_members(project, past.mode)
    today = _score(project, past.judge, past.run_id, past.fingerprint, members)
    if _same_numbers(today, past):
        return past
    return past.model_copy(update={name: getattr(today, name) for name in _MEASURED})


def as_of_today(project: ProjectFolder, past: Round) -> Round:
    """As `rescored`, but a round that today's labels cannot score stays as it was recorded."""
    with suppress(Refused):
        return rescored(project, past)
    return past


def rounds_as_of_today(project: ProjectFolder, rounds: Sequence[Round]) -> list[Round]:
    """Each one reads all its verdicts again, so older rounds stay as they were recorded."""
    newest = [as_of_today(project, one) for one in rounds[-_MOST_RESCORED:]]
    return [*rounds[:-_MOST_RESCORED], *newest]


def first_request(project: ProjectFolder, judge: str) -> str:
    """One request exactly as `tune` would send it now. Nothing is stored or called."""
    mode = project.judge(judge).mode
    current_version(project, judge)
    members = load_members(project, mode)
    test_state = state_of_test_set(project, mode, members.test_set)
    members = with_splits_assigned(project, members, test_state)
    tuning = [member.trace_id for member in members.dealt_to(Split.TUNING)]
    if not tuning:
        refuse_unless_ready(project, members)
        refuse_empty_tuning_class(project, members)
    version = current_version(project, judge, examples_for(project, judge, members))
    refuse_leaks(project, judge, version, members)
    return request_text(version, in_blind_order(project, tuning)[: version.batch])


def _score(
    project: ProjectFolder, judge: str, run_id: str, fingerprint: str, members: Members
) -> Round:
    verdicts = run_verdicts(project, run_id)
    tuning = [member for member in members.dealt_to(Split.TUNING) if member.trace_id in verdicts]
    blind = [as_judged(members, m, verdicts[m.trace_id].verdict) for m in tuning if m.blind]
    not_blind = [
        Judged(m.label, verdicts[m.trace_id].verdict, members.group_of[m.trace_id])
        for m in tuning
        if not m.blind or m.relabelled
    ]
    if not {trace.label for trace in blind} >= set(PassFail):
        raise Refused(
            "not_ready",
            "The traces of this round no longer have both fail and pass labels that count.",
            step("tune", judge=judge),
        )
    return Round(
        **vars(measure_agreement(blind)),
        judge=judge,
        number=1,
        mode=members.mode,
        fingerprint=fingerprint,
        run_id=run_id,
        apart_failures=sum(trace.label == PassFail.FAIL for trace in not_blind),
        apart_caught=sum(trace.label == PassFail.FAIL == trace.verdict for trace in not_blind),
        apart_good=sum(trace.label == PassFail.PASS for trace in not_blind),
        apart_agreed=sum(trace.label == PassFail.PASS == trace.verdict for trace in not_blind),
        changed=(),
        finished_at=now(),
    )


def _same_numbers(one: Round, other: Round) -> bool:
    """Ranges follow from the rest. Earlier releases approximated them and the design effects."""
    effects = [name for name in _MEASURED if name.endswith("_design_effect")]
    derived = ("_worst", "_low", "_high", *effects)
    exact = {name for name in _MEASURED if not name.endswith(derived)}
    return (
        one.worst == other.worst
        and one.model_dump(include=exact) == other.model_dump(include=exact)
        and all(isclose(getattr(one, name), getattr(other, name), rel_tol=0.02) for name in effects)
    )


_MEASURED = (
    *Agreement.model_fields,
    *(name for name in Round.model_fields if name.startswith("apart_")),
    "run_id",
)
