import os
import uuid
from contextlib import ExitStack
from dataclasses import dataclass

import pytest

from support import platform_replies as replies
from support.platform_servers import mlflow_server, phoenix_server
from support.platform_traffic import fill_mlflow, fill_phoenix, generate

_CLIENTS_VARIABLES = ("PHOENIX_", "MLFLOW_", "LANGFUSE_", "LANGSMITH_", "LANGCHAIN_", "OTEL_")


@dataclass
class Live:
    """A platform that holds `traces`, behind a loopback `server` that can interrupt requests."""

    scheme: str
    project: str
    traces: list
    server: object
    server_variable: str
    key_variable: str

    @property
    def address(self):
        return f"{self.scheme}://{self.project}"


@pytest.fixture(scope="session", autouse=True)
def environment():
    """No client may find the developer's own server or key."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(_CLIENTS_VARIABLES)]:
            patch.delenv(name)
        for name, value in {
            "NO_PROXY": "127.0.0.1",
            "PHOENIX_DISCOVER_CONFIG": "false",
            "MLFLOW_DISABLE_TELEMETRY": "true",
            "MLFLOW_DISABLE_AGENT_HINT": "true",
            "MLFLOW_MODEL_CATALOG_URI": "",
            "MLFLOW_ENABLE_ASYNC_TRACE_LOGGING": "false",
            "LANGFUSE_PUBLIC_KEY": "pk-public",
            "LANGFUSE_SECRET_KEY": replies.SECRET,
            "LANGSMITH_API_KEY": replies.SECRET,
        }.items():
            patch.setenv(name, value)
        yield patch


@pytest.fixture(scope="session")
def phoenix(environment, tmp_path_factory):
    with phoenix_server(tmp_path_factory.mktemp("phoenix")) as variables:
        for name, value in variables.items():
            environment.setenv(name, value)
        yield variables["PHOENIX_ENDPOINT"]


@pytest.fixture(scope="session", params=["langfuse", "langsmith", "mlflow", "phoenix"])
def _filled(request, environment, tmp_path_factory):
    scheme, project, traces = request.param, "team/support bot", generate(1, 250, labelled=100)
    with ExitStack() as stack:
        if scheme == "phoenix":
            answer = replies.relayed_to(request.getfixturevalue("phoenix"))
            project = "support bot"
            fill_phoenix(project, traces)
            variables = "PHOENIX_ENDPOINT", "PHOENIX_API_KEY"
        elif scheme == "mlflow":
            (url,) = stack.enter_context(mlflow_server(tmp_path_factory.mktemp("mlflow"))).values()
            environment.setenv("MLFLOW_TRACKING_URI", url)
            project = "/Users/lead@example.com/support bot"
            answer, traces = replies.relayed_to(url), fill_mlflow(project, traces)
            variables = "MLFLOW_TRACKING_URI", "MLFLOW_TRACKING_TOKEN"
        elif scheme == "langfuse":
            answer = replies.langfuse(project, traces)
            variables = "LANGFUSE_BASE_URL", "LANGFUSE_SECRET_KEY"
        else:
            traces = [one._replace(id=str(uuid.UUID(one.id))) for one in traces]
            answer = replies.langsmith(project, traces)
            variables = "LANGSMITH_ENDPOINT", "LANGSMITH_API_KEY"
        yield Live(
            scheme, project, traces, stack.enter_context(replies.serving(answer)), *variables
        )


@pytest.fixture
def live(_filled, monkeypatch):
    from langsmith.utils import get_env_var

    get_env_var.cache_clear()
    monkeypatch.setenv(_filled.server_variable, _filled.server.url)
    _filled.server.requests.clear()
    _filled.server.interrupt = lambda request: None
    return _filled
