"""The tasks of an audit."""

from truerate.audits import Audit, drawing
from truerate.estimates import estimate_with_id
from truerate.judges import JudgeVersion, Limits, Run, find_run
from truerate.monitors import sample_of_windows, windows_during
from truerate.project_folder import ProjectFolder
from truerate.samples import SAMPLES, Sample, require_fields
from truerate.tasks.cluster import calling
from truerate.tasks.options import task
from truerate.validation import judge_any_version


@task
def find_judged_sample(
    project: ProjectFolder,
    judge: str,
    version: JudgeVersion,
    where: str | None,
    by: tuple[str, ...],
) -> tuple[Sample, Run]:
    sample, run = drawing.latest_judged_sample(project, judge, version, where, by)
    require_fields(project, [sample.sample_id], by)
    return sample, run


@task
def sample_of_estimate(
    project: ProjectFolder, judge: str, estimate_id: str, by: tuple[str, ...]
) -> tuple[Sample, Run | None]:
    """With its verdicts, whichever version gave them."""
    estimate = estimate_with_id(project, judge, estimate_id)
    require_fields(project, [estimate.sample_id], by)
    sample = project.store.find(SAMPLES, sample_id=estimate.sample_id)[0]
    return sample, find_run(project, estimate.run_id)


@task
def sample_period(
    project: ProjectFolder, judge: str, monitor: str | None, period: str, by: tuple[str, ...] = ()
) -> tuple[Sample, Run | None]:
    """A single window comes with its verdicts, whichever version gave them."""
    windows = windows_during(project, judge, monitor, period)
    run = find_run(project, str(windows[0].run_id)) if len(windows) == 1 else None
    sample = sample_of_windows(project, windows)
    require_fields(project, [sample.sample_id], by)
    return sample, run


@task
def judge_for_audit(
    project: ProjectFolder, judge: str, version: JudgeVersion, sample: Sample, limits: Limits | None
) -> Run:
    with calling(project, judge, limits) as options:
        return judge_any_version(project, judge, version, sample, options)


@task
def draw_audit(
    project: ProjectFolder,
    judge: str,
    sample: Sample,
    verdicts: Run,
    labels: int | None,
    by: tuple[str, ...] = (),
) -> Audit:
    return drawing.draw_audit(project, judge, sample, verdicts, labels, by)
