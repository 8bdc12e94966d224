"""Adding traces and labels from uploaded files, after a preview, and withdrawing labels."""

import secrets
from contextlib import suppress
from dataclasses import dataclass
from threading import Timer
from typing import Annotated

from fastapi import APIRouter, Depends, File, Request, Response, UploadFile

from truerate.app.api.importing import Imported
from truerate.app.studio.import_form import NOT_LABELS, ImportForm
from truerate.app.studio.rendering import go_to, page
from truerate.app.studio.uploads import HeldUpload
from truerate.app.studio.workspace import Visit, Visiting
from truerate.errors import BadInput, TruerateError

KEPT_SECONDS = 3600

router = APIRouter(prefix="/import")


@dataclass
class Preview:
    """One upload, at an address of its own. It is imported once, however often it is sent."""

    upload: HeldUpload
    form: ImportForm
    imported: Imported | None = None


_previews: dict[str, Preview] = {}


async def _sent(request: Request) -> dict[str, str]:
    # A wide file has more boxes than a form may have by default.
    form = await request.form(max_fields=10_000)
    return {name: value for name, value in form.items() if isinstance(value, str)}


@router.get("")
def import_page(visit: Visiting) -> Response:
    return _first_page(visit)


@router.post("")
def upload(visit: Visiting, file: Annotated[list[UploadFile] | None, File()] = None) -> Response:
    held = HeldUpload(visit.project, file or [])
    try:
        with held.reading() as path:
            columns = visit.project.columns(path)
    except BaseException:
        held.release()
        raise
    key = secrets.token_urlsafe(12)
    _previews[key] = Preview(held, ImportForm.suggested(columns, visit.project.settings.modes))
    expiry = Timer(KEPT_SECONDS, _discard, [key])
    expiry.daemon = True
    expiry.start()
    return go_to(f"/import/uploads/{key}")


@router.get("/uploads/{key}")
def preview_page(visit: Visiting, key: str) -> Response:
    if not (preview := _previews.get(key)):
        return _gone(visit)
    with preview.upload.lock:
        if preview.imported:
            return _first_page(visit, preview)
        report = error = None
        try:
            report = _import(visit, preview, dry_run=True)
        except TruerateError as stop:
            error = stop
    shown = {"upload": preview.upload, "form": preview.form, "not_labels": NOT_LABELS}
    return page(visit, "import_preview.html", report=report, error=error, **shown)


@router.post("/uploads/{key}")
def choose(visit: Visiting, key: str, sent: Annotated[dict[str, str], Depends(_sent)]) -> Response:
    if not (preview := _previews.get(key)):
        return _gone(visit)
    with preview.upload.lock:
        if preview.imported:
            if sent.get("act") == "import":
                visit.workspace.notify("This upload was imported already, and not a second time.")
        elif sent.get("act") == "discard":
            _discard(key)
            return go_to("/import")
        else:
            preview.form = ImportForm(preview.form.columns, sent)
            if sent.get("act") == "import":
                preview.imported = _import(visit, preview, dry_run=False)
                preview.upload.release()
    return go_to(f"/import/uploads/{key}")


@router.get("/{number}/withdraw")
def withdrawal_page(visit: Visiting, number: int) -> Response:
    planned = visit.project.import_traces(withdraw=number, dry_run=True)
    return page(visit, "import_withdraw.html", planned=planned)


@router.post("/{number}/withdraw")
def withdraw(visit: Visiting, number: int) -> Response:
    visit.workspace.notify(*visit.project.import_traces(withdraw=number).lines)
    return go_to("/import")


def _import(visit: Visit, preview: Preview, *, dry_run: bool) -> Imported:
    with preview.upload.reading() as path:
        if not preview.upload.release.alive:
            raise BadInput("This upload is no longer kept. Choose the file again.")
        return visit.project.import_traces(path, **preview.form.options(), dry_run=dry_run)


def _first_page(visit: Visit, done: Preview | None = None) -> Response:
    project = visit.project
    return page(
        visit, "import.html", traces=project.count_traces(), imports=project.imports(), done=done
    )


def _gone(visit: Visit) -> Response:
    visit.workspace.notify(
        "That upload is no longer kept. If it is not among the imports here, choose the file again."
    )
    return go_to("/import")


def _discard(key: str) -> None:
    with suppress(KeyError):
        upload = _previews.pop(key).upload
        with upload.lock:
            upload.release()
