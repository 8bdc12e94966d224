"""A validated judge with a daily monitor on generated logs, and a webhook on loopback."""

import json
import threading
from contextlib import contextmanager
from datetime import datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from truerate.deployments import run_flow
from truerate.flows import monitor
from truerate.settings import edit_settings
from truerate.watching import Watcher, watched_by

from support.projects import ids, record, write_jsonl

FIRST_DAY = datetime(2026, 3, 1)


def day(number):
    return FIRST_DAY + timedelta(days=number)


def logged(prefix, fails, passes, time, **fields):
    return [record(one, time=time.isoformat(), **fields) for one in ids(prefix, fails, passes)]


class Monitored(Watcher):
    def __init__(self, bench, **settings):
        self.bench, self.notes = bench, []
        self.logs = bench.root / "logs"
        self.logs.mkdir()
        bench.validate()
        self.set(**{"source": "logs/*.jsonl", "drift_traces": 0} | settings)

    def note(self, text):
        self.notes.append(str(text))

    def set(self, **keys):
        edit_settings(self.bench.root / "truerate.toml", {("monitors", "daily"): keys})

    def log(self, number, fails, passes, prefix=None, **fields):
        prefix = prefix or f"day{number}"
        rows = logged(prefix, fails, passes, day(number) + timedelta(hours=12), **fields)
        return write_jsonl(self.logs / f"{prefix}.jsonl", rows)

    def run(self, number):
        """The run that is due when that day ends."""
        with watched_by(self):
            return run_flow(monitor, str(self.bench.root), "daily", day(number + 1))

    def live(self, number, fails, passes):
        """Log a day and run it. Gives the kinds of the new alerts."""
        self.log(number, fails, passes)
        return [alert.kind for alert in self.run(number).alerts]


@contextmanager
def webhook():
    """`.texts` holds what arrived. Set `.status` to make it fail."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if server.status == 200:
                server.texts.append(body.get("text") or body["message"])
            self.send_response(server.status)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server, pytest.MonkeyPatch.context() as patch:
        server.texts, server.status = [], 200
        patch.setenv("TRUERATE_WEBHOOK_URL", f"http://127.0.0.1:{server.server_port}/secret-path")
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
