"""A monitor's `by`: the slices of its last four weeks."""

from collections.abc import Iterable

from truerate.errors import BadInput
from truerate.estimates import record_slices, slices_of_monitor
from truerate.project_folder import ProjectFolder
from truerate.samples import SAMPLES, Sample, require_fields
from truerate.traces import slice_fields

_OPTION = "`by` in truerate.toml"


def fields_of(project: ProjectFolder, monitor: str) -> tuple[str, ...]:
    by = project.settings.monitors[monitor].by
    return slice_fields([by] if isinstance(by, str) else by)


def require_slice_fields(project: ProjectFolder, monitor: str, sample: Sample) -> None:
    """One window may well lack a field that earlier ones had, and must not stop the monitor."""
    by = fields_of(project, monitor)
    try:
        require_fields(project, [sample.sample_id], by, _OPTION)
    except BadInput:
        every = project.store.find(SAMPLES, source=monitor)
        require_fields(project, [one.sample_id for one in every], by, _OPTION)


def record_monitor_slices(project: ProjectFolder, monitor: str, judges: Iterable[str]) -> None:
    by = fields_of(project, monitor)
    for judge in judges if by else ():
        if table := slices_of_monitor(project, judge, monitor, by):
            record_slices(project, table)
