"""Where a judge and the reviewers differ."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum

from truerate.judges import StoredVerdict, run_verdicts
from truerate.labels import Member, load_members
from truerate.project_folder import ProjectFolder
from truerate.traces import Trace, load_traces
from truerate.validation.tables import FinalTest, Round
from truerate.values import PassFail


class Kind(StrEnum):
    MISSED_FAILURE = "missed failure"
    FLAGGED_GOOD_TRACE = "flagged good trace"
    NO_VERDICT = "no verdict"


@dataclass(frozen=True)
class Disagreement:
    trace: Trace
    member: Member
    verdict: StoredVerdict

    @property
    def kind(self) -> Kind:
        if self.verdict.verdict is None:
            return Kind.NO_VERDICT
        missed = self.member.label == PassFail.FAIL
        return Kind.MISSED_FAILURE if missed else Kind.FLAGGED_GOOD_TRACE

    @property
    def judge_said(self) -> str:
        return self.verdict.critique or self.verdict.raw or "no reply"


def find_disagreements(
    project: ProjectFolder, measured: Round | FinalTest, only: str | None = None
) -> list[Disagreement]:
    """Against today's labels: all of them, or the one on that trace."""
    differing = [
        (member, verdict)
        for member, verdict in _judged(project, measured)
        if member.usable and only in (None, member.trace_id) and verdict.verdict != member.label
    ]
    return sorted(_with_traces(project, differing), key=lambda one: list(Kind).index(one.kind))


def judged_traces(
    project: ProjectFolder, measured: Round | FinalTest, trace_ids: Collection[str]
) -> list[Disagreement]:
    """Those of these traces that it judged, whether or not label and verdict differ today."""
    judged = _judged(project, measured) if trace_ids else []
    kept = [pair for pair in judged if pair[0].trace_id in trace_ids and not pair[0].forgotten]
    return _with_traces(project, kept)


def _judged(
    project: ProjectFolder, measured: Round | FinalTest
) -> list[tuple[Member, StoredVerdict]]:
    run_id = measured.run_id if isinstance(measured, Round) else measured.final_test_id
    verdicts, members = run_verdicts(project, run_id), load_members(project, measured.mode).all
    return [(one, verdicts[one.trace_id]) for one in members if one.trace_id in verdicts]


def _with_traces(
    project: ProjectFolder, judged: Sequence[tuple[Member, StoredVerdict]]
) -> list[Disagreement]:
    traces = load_traces(project, [member.trace_id for member, _ in judged])
    return [Disagreement(traces[member.trace_id], member, verdict) for member, verdict in judged]
