"""Audited rates as stored rows, since a view cannot work out a range."""

from truerate.audits.any_mode.results import changed_any_readings
from truerate.audits.results import changed_readings
from truerate.audits.tables import AUDIT_READINGS, WEEKLY_READINGS
from truerate.audits.weekly_results import changed_weekly_readings
from truerate.project_folder import ProjectFolder


def record_readings(project: ProjectFolder) -> None:
    """Store each audited rate as today's labels and definitions give it, for the views to read.

    Call it before reading the `audits`, `estimates`, `headlines` or `windows` view.
    """
    if (
        changed_readings(project)
        or changed_weekly_readings(project)
        or changed_any_readings(project)
    ):
        with project.store.lock():
            project.store.append(AUDIT_READINGS, changed_readings(project))
            project.store.append(AUDIT_READINGS, changed_any_readings(project))
            project.store.append(WEEKLY_READINGS, changed_weekly_readings(project))
