"""The Prefect server that `server.py` starts: `python -m ... SOCKET temporary|lasting`."""

import asyncio
import gc
import os
import socket
import sys
import threading
from pathlib import Path

from filelock import FileLock

BACKLOG_SECONDS = 10


def _settings(home: Path, temporary: bool) -> dict[str, str]:
    settings = {
        "PREFECT_SERVER_DATABASE_CONNECTION_URL": f"sqlite+aiosqlite:///{home / 'prefect.db'}",
        "PREFECT_SERVER_API_AUTH_STRING": os.environ["PREFECT_API_AUTH_STRING"],
        "PREFECT_SERVER_DATABASE_MIGRATE_ON_START": "false",
        "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
        # By default the UI is unpacked inside the installed package, which may be read-only.
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(home / "ui"),
        "PREFECT_SERVER_UI_API_URL": "/api",
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        # One write for each event, the default, falls behind a flow with many tasks.
        "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "1000",
        "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",
        "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_BATCH_SIZE": "1000",
    }
    if temporary:
        # `truerate serve` may be using the same database, and its triggers are its own.
        settings["PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED"] = "false"
    return settings


async def _serve(listener: socket.socket, home: Path, temporary: bool) -> None:
    import uvicorn
    from prefect.server.api.server import create_app
    from prefect.server.database import provide_database_interface

    app = create_app(ephemeral=temporary, final=True)
    with FileLock(home / "migration.lock"):
        await provide_database_interface().create_db()
    server = uvicorn.Server(
        uvicorn.Config(app, lifespan="off", log_level="error", timeout_graceful_shutdown=5)
    )

    def stop_with_parent() -> None:
        sys.stdin.buffer.read()
        server.should_exit = True

    async with app.router.lifespan_context(app):
        gc.freeze()
        gc.enable()
        threading.Thread(target=stop_with_parent, daemon=True).start()
        await server.serve([listener])
        await _finish_backlog()


async def _finish_backlog() -> None:
    """Prefect's services write what they have read when they stop, but drop what they have not."""
    from prefect.server.utilities.messaging.memory import METRICS

    for _ in range(BACKLOG_SECONDS * 50):
        events = METRICS["events"]
        if events["consumed"] >= events["published"]:
            return
        await asyncio.sleep(0.02)


def main() -> None:
    # Start-up builds a great many lasting objects and almost no garbage.
    gc.disable()
    descriptor, kind = sys.argv[1:]
    home, temporary = Path(os.environ["PREFECT_HOME"]), kind == "temporary"
    os.environ.update(_settings(home, temporary))
    asyncio.run(_serve(socket.socket(fileno=int(descriptor)), home, temporary))
    # Everything is written. Tearing down the interpreter would only keep the parent waiting.
    os._exit(0)


if __name__ == "__main__":
    main()
