"""Judging leaves the calling program, and its own use of LiteLLM, as they were."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from support.judging import judge_all, make_traces, make_version
from support.model_server import Response

PROGRAM = """
import gc, io, logging, os, pathlib, sys, types, warnings
from support.judging import *
from truerate.models import ByHttp

if sys.argv[2] == 'litellm':
    ByHttp.serves = lambda _: False

log = io.StringIO()
logging.basicConfig(level=logging.DEBUG, stream=log)
gc.disable()
{before}

def state():
    loggers = [logging.getLogger(name) for name in ("", "LiteLLM", "asyncio", "httpx")]
    logs = [(one.level, one.disabled, one.handlers[:], one.filters[:]) for one in loggers]
    return dict(os.environ), gc.isenabled(), gc.get_freeze_count(), warnings.filters[:], logs

found, traces = state(), make_traces(5)
server = types.SimpleNamespace(url=sys.argv[1])
assert outcomes(judge_all(make_version(), traces, pathlib.Path("cache"), server)) == truth(traces)
assert state() == found
assert "good-1" not in log.getvalue()
{after}
"""


def run_program(folder, server, before, after, transport="litellm", **environment):
    inherited = {name: value for name, value in os.environ.items() if name != "OPENAI_API_KEY"}
    ran = subprocess.run(
        [sys.executable, "-c", PROGRAM.format(before=before, after=after), server.url, transport],
        cwd=folder,
        env=inherited | {"PYTHONPATH": str(Path(__file__).parents[1])} | environment,
        capture_output=True,
        text=True,
    )
    assert ran.returncode == 0, ran.stderr
    return ran.stdout + ran.stderr


def test_a_program_is_left_as_it_was_even_when_a_call_fails(tmp_path, server, transport):
    sound, faults = server.reply, [Response("good-1", status=500, headers={"Retry-After": "0"})]
    server.reply = lambda prompt: faults.pop() if faults else sound(prompt)
    # Windows has no fork hooks.
    before = "import truerate.models.event_loop as calls; del os.register_at_fork\n"
    before += "import importlib; importlib.reload(calls)"
    assert not run_program(
        tmp_path, server, before, "assert 'litellm' not in sys.modules", transport
    )
    assert len(server.requests) == 6


def test_a_programs_own_litellm_is_not_changed_and_has_no_say(tmp_path, server):
    before = """
import litellm
heard = []
litellm.input_callback = litellm.success_callback = [lambda *call, **_: heard.append(call)]
litellm.model_alias_map = {MODEL: "openai/another"}
def settings():
    return {k: v for k, v in vars(litellm).items() if isinstance(v, bool | int | str | None)}
own = settings()
"""
    after = "assert settings() == own and not heard"
    offline = {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "LITELLM_MODE": "PRODUCTION"}
    run_program(tmp_path, server, before, after, **offline)
    assert {request.body["model"] for request in server.requests} == {"gpt-4o-mini-2024-07-18"}


def test_no_price_map_is_fetched_whatever_the_environment_asks(tmp_path, server):
    fetched = []

    class Prices(server._http.RequestHandlerClass):
        def do_GET(self):  # noqa: N802
            fetched.append(self.path)
            self.send_error(404)

    server._http.RequestHandlerClass = Prices
    asks = {"LITELLM_LOCAL_MODEL_COST_MAP": "False", "LITELLM_MODEL_COST_MAP_URL": server.url}
    run_program(tmp_path, server, "", "", **asks)
    assert not fetched


@pytest.mark.usefixtures("transport")
def test_each_run_uses_the_environment_as_it_is_then(tmp_path, server, monkeypatch):
    for key, trace in zip(("first", "second", None), make_traces(3), strict=True):
        monkeypatch.setenv("OPENAI_API_KEY", key) if key else monkeypatch.delenv("OPENAI_API_KEY")
        judge_all(make_version(), [trace], tmp_path, server)
    sent = [request.headers["Authorization"] for request in server.requests]
    assert sent == ["Bearer first", "Bearer second", "Bearer none"]
