import pytest

from support.judging import sound_judge
from support.model_server import ModelServer


@pytest.fixture
def server():
    with ModelServer(sound_judge) as server:
        yield server
