import pytest

from support.judging import sound_judge
from support.model_server import ModelServer
from support.monitoring import Monitored
from support.projects import Bench


@pytest.fixture(autouse=True)
def _away_from_the_real_home(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("PREFECT_HOME", str(tmp_path_factory.getbasetemp() / "prefect-home"))
    monkeypatch.setenv("OPENAI_API_KEY", "not-a-real-key")
    for name in ("TRUERATE_DATA_DIR", "TRUERATE_WEBHOOK_URL", "PREFECT_API_URL", "PREFECT_PROFILE"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def bench(tmp_path):
    with ModelServer(str) as server:
        yield Bench(tmp_path / "project", server)


@pytest.fixture
def server():
    with ModelServer(sound_judge) as server:
        yield server


@pytest.fixture
def daily(bench):
    return Monitored(bench)
