"""How far a judge's weekly labels have got."""

from dataclasses import dataclass

from truerate.audits import weekly_labels
from truerate.labels import Queue, queued_traces
from truerate.monitors import judges_of
from truerate.project_folder import ProjectFolder
from truerate.stats import LABELS_FOR_HEADLINE
from truerate.wording import counted, days


@dataclass(frozen=True)
class WeeklyQueue:
    monitor: str
    a_week: int
    # Its draws that are in the queue now.
    waiting: int
    # In the four weeks that its rate covers.
    labelled: int
    period: str | None

    @property
    def text(self) -> str:
        drawn = f"The monitor {self.monitor} draws {counted(self.a_week, 'trace')} a week."
        if self.period is None:
            return f"{drawn} It has drawn none yet."
        rate = (
            "They give the rate, assuming nothing of the judge."
            if self.labelled >= LABELS_FOR_HEADLINE
            else f"With {LABELS_FOR_HEADLINE - self.labelled} more, they give the rate."
        )
        return (
            f"{drawn} Waiting for a label: {self.waiting:,}. "
            f"Labelled for {self.period}: {self.labelled:,}. {rate}"
        )


def weekly_queues(project: ProjectFolder, judge: str) -> list[WeeklyQueue]:
    queues, mode = [], project.judge(judge).mode
    for name, monitor in project.settings.monitors.items():
        if not (monitor.labels and judge in judges_of(project, name)):
            continue
        if (found := weekly_labels(project, name, judge)) is None:
            queues.append(WeeklyQueue(name, monitor.labels, 0, 0, None))
            continue
        query = "SELECT DISTINCT trace_id FROM {audit_draws} WHERE monitor = $name AND mode = $mode"
        drawn = {row[0] for row in project.store.tuples(query, name=name, mode=mode)}
        waiting = sum(x.trace_id in drawn for x in queued_traces(project, mode, Queue.AUDIT, 10**9))
        period = found.period
        queues.append(
            WeeklyQueue(name, monitor.labels, waiting, period.labelled, days(*period.span))
        )
    return queues
