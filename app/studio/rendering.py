"""Templates, and the library's own wording made available to them."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any
from urllib.parse import urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from truerate import wording
from truerate.app.studio.advice import advice
from truerate.app.studio.outlines import as_text, outline
from truerate.app.studio.workspace import Visit, Workspace
from truerate.errors import TruerateError
from truerate.estimates import descriptions as estimate_descriptions
from truerate.reports import agreement_by_round, describe_audit
from truerate.stats import Share, share
from truerate.validation import MINIMUM, TARGET, descriptions


def page(visit: Visit, template: str, /, **context: Any) -> HTMLResponse:
    workspace = visit.workspace
    notice, workspace.notice = workspace.notice, None
    return _render(visit.request, template, {"project": visit.project, "notice": notice} | context)


def fragment(template: str, /, **context: Any) -> HTMLResponse:
    return HTMLResponse(_templates.get_template(template).render(context))


def problem_page(request: Request, error: TruerateError, status: int) -> HTMLResponse:
    workspace: Workspace = request.app.state.workspace
    try:
        project = workspace.live.current()
    except (TruerateError, OSError):
        project = None
    context = {"project": project, "notice": None, "error": error}
    return _render(request, "problem.html", context, status)


def go_to(path: str, /, **query: object) -> RedirectResponse:
    return RedirectResponse(link(path, **query), 303)


def link(path: str, /, **query: object) -> str:
    given = {name: value for name, value in query.items() if value is not None}
    return f"{path}?{urlencode(given)}" if given else path


def judge_page(judge: str, name: str, /, **query: object) -> str:
    return link(f"/judges/{judge}/{name}", **query)


@lru_cache(maxsize=32)
def rounds_plot(rounds: tuple[tuple[str, Share, Share], ...]) -> Markup:
    return Markup(agreement_by_round(rounds))


def warm_up() -> None:
    """Compiles and imports now what the first pages would otherwise wait for."""
    for name in _templates.list_templates():
        _templates.get_template(name)
    import pyarrow.parquet  # noqa: F401

    rounds_plot((("", share(1, 2), share(1, 2)),))


def _render(
    request: Request, template: str, context: dict[str, Any], status: int = 200
) -> HTMLResponse:
    shared = {
        "workspace": request.app.state.workspace,
        "path": request.url.path,
        "judge": request.path_params.get("judge"),
    }
    html = _templates.get_template(template).render(shared | context)
    # JSON inside a trace can spell half a character, which UTF-8 cannot hold.
    return HTMLResponse(html.encode(errors="replace"), status)


_templates = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_functions: tuple[Callable[..., object], ...] = (
    advice,
    as_text,
    describe_audit,
    judge_page,
    link,
    outline,
)
_templates.globals |= {function.__name__: function for function in _functions} | {
    "wording": wording,
    "descriptions": descriptions,
    "estimate_descriptions": estimate_descriptions,
    "MINIMUM": float(MINIMUM),
    "TARGET": float(TARGET),
}
