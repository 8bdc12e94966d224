"""One random sample of a window, or of a period of several, for an audit to draw from."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from truerate import sql
from truerate.audits import AuditResult, audit_results
from truerate.errors import BadInput
from truerate.monitors.history import WindowResult, windows_of, without_overlap
from truerate.monitors.periods import chosen_monitor, ends_of
from truerate.project_folder import ProjectFolder
from truerate.samples import DEFAULT_SAMPLE_SIZE, SAMPLES, Sample, store_production_sample
from truerate.traces import DrawnSample


def windows_during(
    project: ProjectFolder, judge: str, monitor: str | None, period: str
) -> list[WindowResult]:
    """The window that is exactly this period, or else the judged windows that start in it."""
    name = chosen_monitor(project, judge, monitor)
    settings = project.settings.monitors.get(name)
    start, end = ends_of(period, settings.timezone if settings else "UTC")
    judged = [one for one in windows_of(project, name, judge) if one.sampled]
    found = [one for one in judged if (one.window_start, one.window_end) == (start, end)]
    if found := found or without_overlap([w for w in judged if start <= w.window_start < end]):
        return found
    raise BadInput(
        f"No window that {judge} has judged starts in {period}. The `windows` view lists them, "
        "and `backfill` fills in others."
    )


def audit_of_windows(project: ProjectFolder, windows: Sequence[WindowResult]) -> AuditResult | None:
    """The largest audit that was drawn from just these windows."""
    first, last = windows[0], windows[-1]
    samples = project.store.find(
        SAMPLES, source=first.monitor, window_start=first.window_start, window_end=last.window_end
    )
    audits = audit_results(project, project.judge(first.judge).mode, judge=first.judge)
    own = (one for one in audits if one.audit.sample_id in {s.sample_id for s in samples})
    return max(own, key=lambda one: (one.audit.drawn, one.labelled), default=None)


def sample_of_windows(project: ProjectFolder, windows: Sequence[WindowResult]) -> Sample:
    """A busy window's sample is no larger than a quiet one's, so the quiet ones are thinned."""
    store = project.store
    known = {one.sample_id: one for one in store.find(SAMPLES)}
    samples = [known[str(one.sample_id)] for one in windows]
    if len(samples) == 1:
        return samples[0]
    traffic = sum(one.population_size for one in samples)
    share = min(
        DEFAULT_SAMPLE_SIZE / traffic,
        *((one.size + one.left_out) / one.population_size for one in samples),
    )
    totals = accumulate((share * one.population_size for one in samples), initial=0.0)
    with store.scratch() as scratch:
        size = store.copy_to(
            scratch / "sample",
            sql.query("period_sample"),
            seed=f"period {project.seed} ",
            sample_ids=[one.sample_id for one in samples],
            counts=[round(after) - round(before) for before, after in pairwise(totals)],
        )
        return store_production_sample(
            project,
            {project.judge(windows[0].judge).mode},
            DrawnSample(
                path=scratch / "sample",
                size=size,
                population=traffic,
                notes=(),
                unreadable=sum(one.unreadable for one in samples),
            ),
            windows[0].monitor,
            (windows[0].window_start, windows[-1].window_end),
        )
