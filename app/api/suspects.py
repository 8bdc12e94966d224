"""Using a judge to find rare failures to label."""

from truerate.app.api.base import ProjectBase, limits_of
from truerate.app.api.result import Result
from truerate.arguments import within
from truerate.labels import Queue, queued_traces
from truerate.samples import DEFAULT_SAMPLE_SIZE
from truerate.steps import Line, advise, step
from truerate.wording import counted


class Suspects(Result):
    judge: str
    judged: int
    flagged: int
    # Traces that wait in the suspects queue.
    queue: int


class SuspectMethods(ProjectBase):
    def suspects(
        self,
        judge: str | None = None,
        *,
        where: str | None = None,
        sample: int = DEFAULT_SAMPLE_SIZE,
        max_cost: float | None = None,
        max_calls: int | None = None,
    ) -> Suspects:
        """Judge the project's unlabelled traces, to find rare failures to label."""
        from truerate.flows import find_suspects

        within(1, sample=sample)
        project = self._open()
        judge = project.judge_name(judge)
        run = self._run(find_suspects, judge, sample, limits_of(max_cost, max_calls), where)
        waiting = len(queued_traces(project, run.mode, Queue.SUSPECTS, 10**9))
        judged = counted(run.traces, "unlabelled trace")
        lines: list[Line] = [f"{judge} flagged {run.flagged:,} of {judged}."]
        if waiting:
            lines += [
                "Their labels go to tuning, where they are scored separately, and never to a test.",
                advise("", step("label", mode=run.mode, queue=Queue.SUSPECTS).to("label them")),
            ]
        found = Suspects(judge=judge, judged=run.traces, flagged=run.flagged, queue=waiting)
        return found.described(lines)
