"""Adding traces, and any labels beside them, from an uploaded file."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response, UploadFile
from pydantic import BaseModel, ConfigDict

from truerate.app.studio.pages.overview import count_traces
from truerate.app.studio.rendering import page
from truerate.app.studio.uploads import named_as_uploaded, saved_upload
from truerate.app.studio.workspace import Visiting
from truerate.errors import BadInput
from truerate.exchange import ImportOptions, import_file
from truerate.projects import open_project
from truerate.settings import DateOrder, FieldMapping
from truerate.traces import LabelOptions

router = APIRouter()


class ImportForm(BaseModel):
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
    dates: DateOrder | Literal[""] = ""
    labels_only: bool = False
    skip_bad: bool = False

    def options(self) -> ImportOptions:
        if not self.label and (self.why or self.fail_value or self.reviewer):
            raise BadInput("Name the field that holds the labels too.")
        named = {name: getattr(self, name, "") for name in FieldMapping.model_fields}
        labels = LabelOptions(
            field=self.label,
            why=self.why or None,
            fail_values=(self.fail_value,) if self.fail_value else (),
        )
        return ImportOptions(
            fields=FieldMapping.model_validate({k: v for k, v in named.items() if v}),
            mode=self.mode if self.label and self.mode else None,
            labels=labels if self.label else None,
            reviewer=self.reviewer or None,
            labels_only=self.labels_only,
            skip_bad=self.skip_bad,
        )


@router.get("/import")
def import_page(visit: Visiting) -> Response:
    return page(visit, "import.html", traces=count_traces(visit.project), report=None)


@router.post("/import")
def import_upload(visit: Visiting, form: Annotated[ImportForm, Form()]) -> Response:
    # An import changes its project's settings, which other requests are reading.
    project = open_project(visit.project.root)
    with saved_upload(project, form.file) as path, named_as_uploaded(path):
        report = import_file(project, str(path), form.options())
    notes = [note.replace(str(path), path.name) for note in report.notes]
    return page(visit, "import.html", traces=count_traces(project), report=report, notes=notes)
