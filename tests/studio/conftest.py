from contextlib import closing

import pytest

from support.studio import Visitor, serving


@pytest.fixture
def studio(bench):
    with serving(bench.root) as running:
        yield running


@pytest.fixture
def visitor(studio):
    visiting = Visitor(studio)
    with closing(visiting.client):
        yield visiting
