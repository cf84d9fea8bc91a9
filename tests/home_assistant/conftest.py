from contextlib import closing

import pytest

from ..daemon.conftest import briskly, listening, start  # noqa: F401
from .stand_in import StandIn


@pytest.fixture
def stand_in():
    with closing(StandIn()) as server:
        yield server
