"""A monitor's weekly labels: which windows to draw from, and the reminder to label them."""

from collections import defaultdict
from datetime import datetime

from truerate.audits import JudgedWindow, draw_weekly, record_readings
from truerate.judges import Run, find_run
from truerate.project_folder import ProjectFolder
from truerate.samples import SAMPLES
from truerate.stats import FOUR_WEEKS
from truerate.steps import advise, step
from truerate.watching import watcher
from truerate.wording import counted

# Judged windows with traffic that no draw for the judge's failure mode has stood for yet.
_NOT_DRAWN_FROM = """
    SELECT window_start, window_end, record.sample_id, run_id, record.judge
    FROM {_current_windows} AS record JOIN {stored.runs} AS run USING (run_id)
    WHERE monitor = $name AND window_end > $after AND NOT EXISTS (
        FROM {stored.weekly_parts} AS part SEMI JOIN {stored.audits} USING (audit_id)
        WHERE part.monitor = $name AND part.mode = run.mode AND traffic >= population_size
          AND part.window_start = record.window_start AND part.window_end = record.window_end
    )
    ORDER BY window_end, record.judge"""


def draw_weekly_labels(project: ProjectFolder, name: str, moment: datetime) -> None:
    """From the four weeks up to `moment`. A run that was cut off is made up for by the next."""
    if labels := project.settings.monitors[name].labels:
        runs: dict[tuple[datetime, datetime, str], dict[str, Run]] = defaultdict(dict)
        for start, end, sample_id, run_id, judge in project.store.tuples(
            _NOT_DRAWN_FROM, name=name, after=moment - FOUR_WEEKS
        ):
            if judge in project.settings.judges and (run := find_run(project, run_id)):
                runs[start, end, sample_id][judge] = run
        samples = {one.sample_id: one for one in project.store.find(SAMPLES)}
        windows = [
            JudgedWindow(samples[sample_id], judged, start, end)
            for (start, end, sample_id), judged in runs.items()
        ]
        if drawn := draw_weekly(project, name, windows, labels):
            said = f"Drew {counted(drawn, 'trace')} for people to label."
            watcher().note(advise(said, step("label", queue="audit")))
    record_readings(project)
