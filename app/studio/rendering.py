"""Templates, and the library's own wording made available to them."""

from contextlib import suppress
from typing import Any

from fastapi import Request
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from truerate.app.api import wording
from truerate.app.studio.advice import on_a_page
from truerate.app.studio.links import button, judge_page, link
from truerate.app.studio.outlines import as_text, outline
from truerate.app.studio.workspace import Visit
from truerate.errors import TruerateError
from truerate.steps import as_command


def page(visit: Visit, template: str, /, **context: Any) -> HTMLResponse:
    shared = {"settings": visit.settings, "notice": visit.take_notice()}
    return _render(visit.request, template, shared | context)


def fragment(template: str, /, **context: Any) -> HTMLResponse:
    # JSON inside a trace can spell half a character, which UTF-8 cannot hold.
    return HTMLResponse(_templates.get_template(template).render(context).encode(errors="replace"))


def problem_page(request: Request, error: TruerateError, status: int) -> HTMLResponse:
    context = {"settings": None, "notice": (), "error": error}
    with suppress(TruerateError, OSError):
        context["settings"] = request.app.state.workspace.project.settings
    return _render(request, "problem.html", context, status)


def go_to(path: str) -> RedirectResponse:
    return RedirectResponse(path, 303)


def warm_up() -> None:
    """Compiles and imports now what the first pages would otherwise wait for."""
    for name in _templates.list_templates():
        _templates.get_template(name)
    import pyarrow.parquet  # noqa: F401

    wording.agreement_by_round(())


def _render(
    request: Request, template: str, context: dict[str, Any], status: int = 200
) -> HTMLResponse:
    shared = {
        "workspace": request.app.state.workspace,
        "path": request.url.path,
        "judge": request.path_params.get("judge"),
    }
    return HTMLResponse(fragment(template, **shared | context).body, status)


_templates = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters |= {"button": button, "on_a_page": on_a_page}
_templates.globals |= {
    "wording": wording,
    **{one.__name__: one for one in (as_command, as_text, judge_page, link, outline)},
}
