"""The traces behind the two numbers, so that any part of them can be measured."""

from collections.abc import Mapping

from truerate.judges import run_verdicts
from truerate.labels import CLAIMS, Split, load_members
from truerate.project_folder import ProjectFolder
from truerate.traces import Trace, load_traces
from truerate.validation.agreement import Judged, as_judged
from truerate.validation.known_tests import earlier_tests
from truerate.validation.tables import FinalTest, Round


def tested_traces(project: ProjectFolder, test: FinalTest) -> list[tuple[Trace, Judged]]:
    """Those of the finished tests whose counts are in `test`, as far as the project has them."""
    members = load_members(project, test.mode)
    judged: dict[str, Judged] = {}
    for one in (*earlier_tests(project, test), test):
        verdicts = run_verdicts(project, one.final_test_id)
        for claim in project.store.find(CLAIMS, claim_id=one.final_test_id):
            judged |= {
                trace_id: Judged(
                    label,
                    verdicts[trace_id].verdict,
                    members.group_of[trace_id],
                    members.by_id[trace_id].contested,
                )
                for trace_id, label in zip(claim.trace_ids, claim.labels, strict=True)
                if trace_id in verdicts
            }
    return _with_traces(project, judged)


def tuned_traces(project: ProjectFolder, tuned: Round) -> list[tuple[Trace, Judged]]:
    """Those that count in the round's two numbers, with today's labels."""
    members, verdicts = load_members(project, tuned.mode), run_verdicts(project, tuned.run_id)
    judged = {
        one.trace_id: as_judged(members, one, verdicts[one.trace_id].verdict)
        for one in members.dealt_to(Split.TUNING)
        if one.blind and one.trace_id in verdicts
    }
    return _with_traces(project, judged)


def _with_traces(
    project: ProjectFolder, judged: Mapping[str, Judged]
) -> list[tuple[Trace, Judged]]:
    traces = load_traces(project, judged)
    return [(traces[trace_id], one) for trace_id, one in judged.items() if trace_id in traces]
