"""The Prefect server that `server.py` starts: `python -m ... SOCKET temporary|lasting`."""

import asyncio
import gc
import os
import socket
import sys
import threading
from pathlib import Path

from filelock import FileLock


async def _serve(listener: socket.socket, home: Path, temporary: bool) -> None:
    import uvicorn

    from truerate.tasks import prefect_internals

    app = prefect_internals.server_app(temporary)
    with FileLock(home / "migration.lock"):
        await prefect_internals.migrate_server_database()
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
        await prefect_internals.finish_server_backlog()


def main() -> None:
    # Start-up builds a great many lasting objects and almost no garbage.
    gc.disable()
    descriptor, kind = sys.argv[1:]
    home, temporary = Path(os.environ["PREFECT_HOME"]), kind == "temporary"
    asyncio.run(_serve(socket.socket(fileno=int(descriptor)), home, temporary))
    # Everything is written. Tearing down the interpreter would only keep the parent waiting.
    os._exit(0)


if __name__ == "__main__":
    main()
