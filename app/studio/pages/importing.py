"""Adding traces, and any labels beside them, from an uploaded file."""

from typing import Annotated

from fastapi import APIRouter, Form, Response, UploadFile
from pydantic import BaseModel, ConfigDict

from truerate.app.api.calls import shown_by
from truerate.app.api.wording import Watcher
from truerate.app.studio.rendering import page
from truerate.app.studio.uploads import named_as_uploaded, saved_upload
from truerate.app.studio.workspace import Visiting

router = APIRouter()


class ImportForm(BaseModel):
    """The options of `import_traces`. An empty box is one that is not given."""

    model_config = ConfigDict(str_strip_whitespace=True)

    file: UploadFile | None = None
    mode: str = ""
    label: str = ""
    why: str = ""
    fail_value: str = ""
    reviewer: str = ""
    id: str = ""
    input: str = ""
    output: str = ""
    context: str = ""
    group: str = ""
    time: str = ""
    dates: str = ""
    labels_only: bool = False
    skip_bad: bool = False


@router.get("/import")
def import_page(visit: Visiting) -> Response:
    return page(visit, "import.html", traces=visit.project.count_traces(), report=None)


@router.post("/import")
def import_upload(visit: Visiting, form: Annotated[ImportForm, Form()]) -> Response:
    project = visit.project
    # The list of failure modes always has one chosen, which matters only with labels.
    unused = {"file"} if form.label else {"file", "mode"}
    options = form.model_dump(exclude=unused, exclude_defaults=True)
    # Watched, so that errors name options as the form shows them and not as Python does.
    with saved_upload(project, form.file) as path, named_as_uploaded(path), shown_by(Watcher()):
        report = project.import_traces(path, **options)
    notes = [note.replace(str(path), path.name) for note in report.notes]
    return page(visit, "import.html", traces=project.count_traces(), report=report, notes=notes)
