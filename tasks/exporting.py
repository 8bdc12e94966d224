"""The stage that refreshes a dashboard's copy of the views."""

from truerate.production.export import export_views
from truerate.project import Project
from truerate.tasks.stage import stage


@stage
def export_after_run(project: Project, name: str) -> None:
    if target := project.settings.monitors[name].export:
        export_views(project, project.root / target)
