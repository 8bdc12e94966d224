"""The process that `by_litellm` starts. It takes orders on stdin, and answers on stdout.

An order is the environment to use from now on, a numbered attempt, or the number of one to drop.
"""

import asyncio
import gc
import os
import pickle
import sys
import threading
from typing import Any

from truerate.models.calls import Endpoint, Request

SIZE_BYTES = 8
# Without these, LiteLLM downloads tables from GitHub and loads any .env file above it.
OFFLINE = {
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_MODE": "PRODUCTION",
}


def packed(value: object) -> bytes:
    data = pickle.dumps(value)
    return len(data).to_bytes(SIZE_BYTES) + data


def _work() -> None:
    # Anything that a library prints would corrupt the pipe, so it goes to stderr, which is unread.
    out = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    given = set(os.environ)
    os.environ.update(OFFLINE)
    # The import makes many lasting objects, which the collector would sweep over and over.
    gc.disable()
    from truerate.models.litellm_call import send

    gc.freeze()
    gc.enable()
    loop = asyncio.new_event_loop()
    attempts: dict[int, asyncio.Task[None]] = {}

    async def attempt(number: int, endpoint: Endpoint, request: Request) -> None:
        try:
            outcome = await send(endpoint, request)
            out.write(packed((number, outcome)))
            out.flush()
        except Exception:
            # With no answer the caller would wait for ever. It notices an exit.
            os._exit(1)
        finally:
            del attempts[number]

    def obey(order: Any) -> None:
        nonlocal given
        if isinstance(order, dict):
            for name in given - order.keys() - OFFLINE.keys():
                os.environ.pop(name, None)
            os.environ.update(order | OFFLINE)
            given = set(order)
        elif isinstance(order, tuple):
            attempts[order[0]] = loop.create_task(attempt(*order))
        elif order in attempts:
            attempts[order].cancel()

    def take_orders() -> None:
        try:
            while size := int.from_bytes(sys.stdin.buffer.read(SIZE_BYTES)):
                loop.call_soon_threadsafe(obey, pickle.loads(sys.stdin.buffer.read(size)))
        finally:
            os._exit(0)

    threading.Thread(target=take_orders, daemon=True).start()
    out.write(b".")
    out.flush()
    loop.run_forever()


if __name__ == "__main__":
    _work()
