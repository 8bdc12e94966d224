import pytest

from support.monitoring import Monitored


@pytest.fixture
def daily(bench):
    return Monitored(bench)
