"""An OpenAI-compatible model on a loopback port, so that tests make real HTTP calls.

Point a judge at it with `model = "openai/NAME"` and `api_base = server.url`.
"""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.client import HTTPMessage
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass(frozen=True)
class Response:
    """More than a reply's text. With an error status, `text` is the error's message."""

    text: str | None = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    finish_reason: str = "stop"
    delay: float = 0
    error_code: str | None = None
    # Replaces keys of the JSON body, and of its one choice.
    body: dict = field(default_factory=dict)
    choice: dict = field(default_factory=dict)
    # Close the connection with no answer.
    drop: bool = False


@dataclass(frozen=True)
class Request:
    prompt: str
    body: dict
    headers: HTTPMessage
    time: float


def verdict_reply(result, critique="Checked."):
    return json.dumps({"critique": critique, "result": result})


def server_error(status=500):
    """A temporary fault that asks for no wait, which keeps tests of retries quick."""
    return Response("Something broke.", status=status, headers={"Retry-After": "0"})


class ModelServer:
    """`reply(prompt_text)` gives text or a Response. `model` overrides the reported model."""

    def __init__(self, reply, model=None):
        self.reply = reply
        self.model = model
        self.requests = []
        self._http = _Server(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"

    @property
    def prompts(self):
        return [request.prompt for request in self.requests]

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 1024


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        owner = self.server.owner
        sent = self.rfile.read(int(self.headers["Content-Length"]))
        if len(sent) < int(self.headers["Content-Length"]):
            raise ConnectionError
        body = json.loads(sent)
        prompt = "".join(_text(message["content"]) for message in body["messages"])
        owner.requests.append(Request(prompt, body, self.headers, time.monotonic()))
        response = owner.reply(prompt)
        if not isinstance(response, Response):
            response = Response(response)
        time.sleep(response.delay)
        if response.drop:
            self.close_connection = True
            return
        payload = json.dumps(_body(response, prompt, owner.model or body["model"])).encode()
        self.send_response(response.status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(payload)))
        for name, value in response.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, *_):
        pass


def _text(content):
    return content if isinstance(content, str) else "".join(part["text"] for part in content)


def _body(response, prompt, model):
    if response.status != 200:
        code = response.error_code
        return {"error": {"message": response.text, "type": code, "code": code}} | response.body
    sent, received = len(prompt) // 4 + 1, len(response.text or "") // 4 + 1
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": response.text},
        "finish_reason": response.finish_reason,
    }
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 1,
        "model": model,
        "choices": [choice | response.choice],
        "usage": {
            "prompt_tokens": sent,
            "completion_tokens": received,
            "total_tokens": sent + received,
        },
    } | response.body
