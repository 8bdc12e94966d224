"""What `import truerate` gives. The command line and the studio call only this."""

from typing import TYPE_CHECKING

from truerate.lazy import exports_on_first_use

if TYPE_CHECKING:
    from truerate.app.api.project import Project as Project
    from truerate.app.api.result import Result as Result
else:
    __getattr__, __all__ = exports_on_first_use(__name__)
