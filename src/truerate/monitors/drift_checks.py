"""Whether a judge still gives the verdicts that it gave, though nothing in the project changed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from truerate.judges import (
    Purpose,
    StoredVerdict,
    in_blind_order,
    run_id_for,
    run_judge,
    run_verdicts,
)
from truerate.labels import Split, load_members
from truerate.models import CallOptions
from truerate.monitors.alerts import check_shift
from truerate.monitors.episodes import Subject
from truerate.monitors.pinning import Watched
from truerate.monitors.tables import DRIFT_CHECKS, AlertKind, DriftCheck
from truerate.project_folder import ProjectFolder
from truerate.stats import DRIFT_BUDGET, Change, Tally, Watch
from truerate.steps import Advice, advise, step
from truerate.validation import round_of_version
from truerate.values import PassFail, digest
from truerate.watching import watcher
from truerate.wording import percent

# After the first verdicts, this many repeats on the same day measure the judge's own flip rate.
FLIP_CHECKS = 3


def check_drift(
    project: ProjectFolder, watched: Watched, size: int, options: CallOptions, moment: datetime
) -> None:
    """Judge a fixed set of tuning traces past the cache, at most once a day."""
    judge, fingerprint = watched.judge, watched.version.fingerprint
    with project.store.lock(f"drift-{judge}"):
        checks = project.store.find(DRIFT_CHECKS, "number", judge=judge, fingerprint=fingerprint)
        if len(checks) > FLIP_CHECKS and checks[-1].checked_at.date() >= moment.date():
            return
        first = run_verdicts(project, checks[0].run_id) if checks else {}
        trace_ids = _fixed_set(project, watched, size, first)
        if not trace_ids:
            watcher().note(f"This data holds no tuning traces of {judge} to check it for drift.")
            return
        times = "once more" if len(checks) > FLIP_CHECKS else "until its flip rate is known"
        watcher().note(f"Checking {judge} for drift: the same tuning traces, judged {times}.")
        for number in range(len(checks), max(len(checks), FLIP_CHECKS) + 1):
            run_id = _judge_again(project, watched, trace_ids, options, number)
            verdicts = run_verdicts(project, run_id)
            compared, changed = _changes(first or _tuning_verdicts(project, watched), verdicts)
            first = first or verdicts
            checks.append(
                DriftCheck(
                    judge=judge,
                    fingerprint=fingerprint,
                    number=number,
                    run_id=run_id,
                    traces=compared,
                    changed=changed,
                    checked_at=moment,
                )
            )
            project.store.append(DRIFT_CHECKS, checks[-1:])
        _look(Subject(project, AlertKind.JUDGE_DRIFTED, None, judge, fingerprint), checks)


def _look(subject: Subject, checks: Sequence[DriftCheck]) -> None:
    def describe(change: Change) -> Advice:
        return advise(
            f"{subject.judge} has drifted. Asked again about the same tuning traces, it changed "
            f"{change.recent.count:,.0f} of {change.recent.total:,.0f} verdicts "
            f"({percent(change.recent.rate)}), against {percent(change.reference)} before. Its "
            "final test may no longer describe it.",
            step("audit", judge=subject.judge).to("measure the rate with people's labels"),
        )

    # On the first day, the question is whether it has moved since its tuning round.
    first, *later = checks
    ordered = [*later, first] if len(later) == FLIP_CHECKS else later
    tallies = [(c.checked_at, Tally(c.changed, c.traces)) for c in ordered if c.traces]
    starts = [moment for moment, _ in tallies]
    check_shift(subject, Watch(DRIFT_BUDGET, runs_a_year=365), tallies, describe, starts)


def _fixed_set(
    project: ProjectFolder, watched: Watched, size: int, first: Mapping[str, StoredVerdict]
) -> list[str]:
    members = load_members(project, watched.test.mode)
    if first:
        return sorted(m.trace_id for m in members.all if m.trace_id in first and not m.forgotten)
    tuning = sorted(members.within(Split.TUNING), key=lambda m: digest("drift", m.trace_id))
    # Failures are the rarer class, and a drift can touch them alone.
    failures = [member for member in tuning if member.label == PassFail.FAIL][: size // 2]
    chosen = dict.fromkeys(member.trace_id for member in (*failures, *tuning))
    return sorted(list(chosen)[:size])


def _judge_again(
    project: ProjectFolder,
    watched: Watched,
    trace_ids: Sequence[str],
    options: CallOptions,
    number: int,
) -> str:
    options = replace(
        options,
        cache_salt=f"drift {number}",
        expect_models=frozenset(watched.test.reported_models),
    )
    return run_judge(
        project,
        watched.judge,
        watched.version,
        lambda: in_blind_order(project, trace_ids),
        options,
        run_id=run_id_for(watched.version, options, watched.judge, trace_ids),
        purpose=Purpose.DRIFT,
        title="Drift check",
    ).run_id


def _tuning_verdicts(project: ProjectFolder, watched: Watched) -> Mapping[str, StoredVerdict]:
    tuned = round_of_version(project, watched.test.mode, watched.version.fingerprint)
    # In a batch, a trace had other neighbours in tuning, which alone can change its verdict.
    return run_verdicts(project, tuned.run_id) if tuned and not watched.version.is_batched else {}


def _changes(
    before: Mapping[str, StoredVerdict], after: Mapping[str, StoredVerdict]
) -> tuple[int, int]:
    """Verdicts compared and changed. No verdicts, which come in bunches, have their own alert."""
    # Exact duplicates share one call, so they change together. Other traces change one by one.
    pairs = {
        after[key].content_hash: (before[key].verdict, after[key].verdict)
        for key in sorted(before.keys() & after.keys())
    }
    answered = [pair for pair in pairs.values() if None not in pair]
    return len(answered), sum(old != new for old, new in answered)
