"""A model on a loopback port that takes 200 ms, and as little of the machine as it can."""

import asyncio
import re
import threading
from contextlib import suppress
from typing import Any

import orjson

from benchmarks.judging.workload import BROKEN_PROMISE, MODEL

LATENCY = 0.2
CRITIQUE = "The assistant's last sentence decides it, and nothing earlier bears on the question."
_HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"


class Server:
    def __init__(self) -> None:
        self.calls = self.input_tokens = 0
        loop = asyncio.new_event_loop()
        listening = asyncio.start_server(self._serve, "127.0.0.1", 0, backlog=2048)
        port = loop.run_until_complete(listening).sockets[0].getsockname()[1]
        self.url = f"http://127.0.0.1:{port}/v1"
        threading.Thread(target=loop.run_forever, daemon=True).start()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                head = await reader.readuntil(b"\r\n\r\n")
                length = re.search(rb"(?i)content-length: *(\d+)", head)
                body = self._answer(orjson.loads(await reader.readexactly(int(length[1]))))
                await asyncio.sleep(LATENCY)
                writer.write(_HEAD % len(body) + body)
        writer.close()

    def _answer(self, request: dict[str, Any]) -> bytes:
        contents = [message["content"] for message in request["messages"]]
        prompt = "".join(c if isinstance(c, str) else c[0]["text"] for c in contents)
        reply = _reply(prompt, str(request.get("response_format")))
        sent, received = len(prompt) // 4, len(reply) // 4
        self.calls += 1
        self.input_tokens += sent
        message = {"role": "assistant", "content": reply}
        usage = {"prompt_tokens": sent, "completion_tokens": received}
        return orjson.dumps(
            {"id": "1", "object": "chat.completion", "created": 1, "model": MODEL}
            | {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}
            | {"usage": usage | {"total_tokens": sent + received}}
        )


def _reply(prompt: str, schema: str) -> str:
    """In the form that each contender asks for."""
    fails = BROKEN_PROMISE in prompt
    if batch := prompt.split('<trace id="')[1:]:
        entries = [{"id": text[: text.index('"')]} | _verdict(text) for text in batch]
        return orjson.dumps({"verdicts": entries}).decode()
    if "GRADE:" in prompt:
        return f"{CRITIQUE}\nGRADE: {'I' if fails else 'C'}"
    if "'label'" in schema:
        reply = {"explanation": CRITIQUE, "label": "fail" if fails else "pass"}
    elif '"score"' in prompt:
        reply = {"reason": CRITIQUE, "score": int(not fails)}
    else:
        reply = _verdict(prompt)
    return orjson.dumps(reply).decode()


def _verdict(text: str) -> dict[str, str]:
    return {"critique": CRITIQUE, "result": "Fail" if BROKEN_PROMISE in text else "Pass"}
