"""Opening a project for a scheduled run, whose errors nobody is there to read."""

from pathlib import Path

from truerate.errors import BadInput
from truerate.monitors import Emit, announce, record_settings
from truerate.project_folder import ProjectFolder
from truerate.projects.schema import SCHEMA, open_project
from truerate.settings import Settings
from truerate.store import store_exists


def open_or_alert(project_dir: str | Path, emit: Emit | None = None) -> ProjectFolder:
    try:
        project = open_project(project_dir)
    except BadInput as error:
        # Alerts need only the store, which can be found when the settings cannot be read.
        unread = ProjectFolder(project_dir, SCHEMA, Settings())
        if store_exists(unread.data_dir):
            record_settings(unread, error)
            announce(unread, emit)
        raise
    record_settings(project, None)
    return project
