"""A project as a whole: starting one, opening it, and keeping what it stores up to date."""

from typing import TYPE_CHECKING

from truerate.lazy import exports_on_first_use

if TYPE_CHECKING:
    from truerate.projects.schema import is_project, open_project, project_root
    from truerate.projects.settling import record_and_settle, refresh_views, settle_labels
    from truerate.projects.setup import add_judge
    from truerate.projects.unattended import open_or_alert
else:
    __getattr__, __all__ = exports_on_first_use(__name__)
