"""The studio's web application, and the loopback server that runs it."""

import os
import secrets
import signal
import socket
import threading
from contextlib import suppress
from pathlib import Path
from typing import Self

import duckdb
import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from truerate.app.studio.guard import Guard
from truerate.app.studio.pages import ROUTERS
from truerate.app.studio.rendering import go_to, problem_page, warm_up
from truerate.app.studio.workspace import NotStarted, Workspace
from truerate.errors import BadInput, TruerateError

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8720


class Studio:
    """The port is bound on creation, so the address works as soon as it is printed."""

    def __init__(self, root: Path, reviewer: str, port: int | None = None) -> None:
        self._workspace = Workspace(root, reviewer)
        self._listener = _bind(port)
        port, token = self._listener.getsockname()[1], secrets.token_urlsafe(24)
        self.address = f"http://{LOOPBACK}:{port}/?token={token}"
        guarded = Guard(_application(self._workspace), token, f"truerate-{port}")
        # The access log would print the token and trace ids.
        config = uvicorn.Config(
            guarded,
            log_level="error",
            access_log=False,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=5,
        )
        self._server = uvicorn.Server(config)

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


def _application(workspace: Workspace) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.state.workspace = workspace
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
    match error:
        case TruerateError():
            return problem_page(request, error, 400 if isinstance(error, BadInput) else 409)
        case RequestValidationError():
            causes = (f"{one['loc'][-1]}: {one['msg']}." for one in error.errors())
            return problem_page(request, BadInput(" ".join(causes)), 400)
        case HTTPException(status_code=404):
            return problem_page(request, BadInput("There is no page at this address."), 404)
        case HTTPException():
            return problem_page(request, BadInput(error.detail), error.status_code)
    message = f"A file could not be read or written: {error}. Mend the cause, then try again."
    return problem_page(request, TruerateError(message), 503)


def _bind(port: int | None) -> socket.socket:
    try:
        listener = socket.create_server((LOOPBACK, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _bind(0)
        raise BadInput(
            f"Port {port} cannot be used: {os.strerror(error.errno or 0)}. "
            "Choose another with --port."
        ) from None
    # asyncio sets this only on sockets that it made. Without it, each reply waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
