"""The stage that refreshes a dashboard's copy of the views."""

from truerate.exchange import export_views
from truerate.project_folder import ProjectFolder
from truerate.tasks.stage import stage


@stage
def export_after_run(project: ProjectFolder, name: str) -> None:
    if target := project.settings.monitors[name].export:
        export_views(project, project.root / target)
