"""Where a judge and the reviewers differ."""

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
    run_id = measured.run_id if isinstance(measured, Round) else measured.final_test_id
    verdicts = run_verdicts(project, run_id)
    differing = [
        member
        for member in load_members(project, measured.mode).all
        if member.usable
        and only in (None, member.trace_id)
        and member.trace_id in verdicts
        and verdicts[member.trace_id].verdict != member.label
    ]
    traces = load_traces(project, [member.trace_id for member in differing])
    found = [Disagreement(traces[m.trace_id], m, verdicts[m.trace_id]) for m in differing]
    return sorted(found, key=lambda one: list(Kind).index(one.kind))
