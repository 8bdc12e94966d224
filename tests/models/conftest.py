import pytest

from truerate.models import ByHttp


@pytest.fixture(params=["http", "litellm"])
def transport(request, monkeypatch):
    """Runs a test twice: as a judge with an api_base is served, and as a named provider is."""
    if request.param == "litellm":
        monkeypatch.setattr(ByHttp, "serves", lambda _: False)
    return request.param
