"""The studio's web application, and the server that runs it."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Self

import duckdb
import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from truerate.app.api.labels import NotAnswerable
from truerate.app.api.team import Roster
from truerate.app.studio.address import Address, listen
from truerate.app.studio.advice import invalid_request
from truerate.app.studio.guard import Guard
from truerate.app.studio.links import judge_page
from truerate.app.studio.pages import ROUTERS
from truerate.app.studio.rendering import fragment, go_to, problem_page, warm_up
from truerate.app.studio.workspace import NotStarted, Workspace
from truerate.errors import BadInput, TruerateError


class Studio:
    """The port is bound on creation, so the address works as soon as it is printed."""

    def __init__(
        self,
        root: Path,
        reviewer: str | None = None,
        port: int | None = None,
        host: str | None = None,
        url: str | None = None,
    ) -> None:
        self._listener, self._at = listen(host, port, url)
        try:
            self._workspace = Workspace(root, reviewer, self._at.url)
        except BaseException:
            self._listener.close()
            raise
        token, self.port = Roster.new_token(), self._at.port
        self.address = f"{self._at.url}/?token={token}"
        app = _application(self._workspace, self._at)
        # The access log would print tokens and trace ids.
        config = uvicorn.Config(
            Guard(app, self._at, token, self._workspace.holder_of),
            log_level="error",
            access_log=False,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=5,
        )
        self._server = uvicorn.Server(config)

    @property
    def warnings(self) -> Iterator[str]:
        if not (self._at.is_loopback or self._at.url.startswith("https:")):
            yield (
                "Links and traces will cross the network unencrypted. Unless you trust it, put the "
                "studio behind a TLS proxy and give its address in --url."
            )
        if before := self._workspace.links_point_to:
            yield (
                f"Reviewers' links may begin with {before}. They work here if that part is "
                f"changed to {self._at.url}."
            )

    def run(self) -> None:
        """Serve until Ctrl-C, SIGTERM or `stop`."""
        threading.Thread(target=warm_up, daemon=True).start()
        if threading.current_thread() is threading.main_thread():
            # Uvicorn raises the signal again once it has stopped, which must not skip clean-up.
            signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            self._server.run([self._listener])

    def stop(self) -> None:
        self._server.should_exit = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._listener.close()
        self._workspace.close()


def _application(workspace: Workspace, address: Address) -> FastAPI:
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    app.state.workspace, app.state.address = workspace, address
    # An editable install is a tree of links.
    static = StaticFiles(directory=Path(__file__).parent / "static", follow_symlink=True)
    app.mount("/static", static)
    for router in ROUTERS:
        app.include_router(router)
    for kind in (TruerateError, OSError, duckdb.IOException, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _explain)
    app.add_exception_handler(NotStarted, lambda *_: go_to("/start"))
    return app


def _explain(request: Request, error: Exception) -> Response:
    problem, status = _problem(error)
    if not (reviewer := request.state.invited):
        mend_at = _where_to_mend(request)
        return go_to(mend_at) if mend_at else problem_page(request, problem, status)
    # Any other message may quote a setting, a judge or a path.
    if isinstance(error, NotAnswerable):
        text = error.message
    elif isinstance(error, RequestValidationError | HTTPException):
        text = "There is no page at this address."
    else:
        text = "Labelling cannot go on just now. Please tell the project's owner."
        print(f"{reviewer} could not label: {problem.advice}", file=sys.stderr)
    response = fragment("reviewer.html", reviewer=reviewer, notice=(), problem=text)
    response.status_code = status
    return response


def _where_to_mend(request: Request) -> str | None:
    """A broken judge's pages lead to Tune, which opens for it and says what is wrong."""
    if request.method == "GET" and (judge := request.path_params.get("judge")):
        tune = judge_page(judge, "tune")
        with suppress(TruerateError, OSError):
            if (
                request.url.path != tune
                and request.app.state.workspace.project.view(judge).is_broken()
            ):
                return tune
    return None


def _problem(error: Exception) -> tuple[TruerateError, int]:
    match error:
        case TruerateError():
            return error, 400 if isinstance(error, BadInput) else 409
        case RequestValidationError():
            return invalid_request(error.errors()), 400
        case HTTPException(status_code=404):
            return BadInput("There is no page at this address."), 404
        case HTTPException():
            return BadInput(error.detail), error.status_code
    message = f"A file could not be read or written: {error}. Mend the cause, then try again."
    return TruerateError(message), 503
