"""What `import truerate` gives. The command line and the studio call only this."""

from typing import TYPE_CHECKING

from truerate.lazy import exports_on_first_use

if TYPE_CHECKING:
    from truerate.app.api.checking import check as check
    from truerate.app.api.demo import run_demo as run_demo
    from truerate.app.api.project import Project as Project
    from truerate.app.api.result import Result as Result
    from truerate.app.api.starting import init as init
    from truerate.app.api.starting import project_to_import_into as project_to_import_into
    from truerate.arguments import named_once as named_once
    from truerate.arguments import not_with as not_with
    from truerate.labels import Queue as Queue
    from truerate.projects import is_project as is_project
    from truerate.samples import DEFAULT_SAMPLE_SIZE as DEFAULT_SAMPLE_SIZE
    from truerate.settings import DateOrder as DateOrder
    from truerate.settings import Settings as Settings
    from truerate.validation import Cause as Cause
else:
    __getattr__, __all__ = exports_on_first_use(__name__)
