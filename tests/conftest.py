import pytest

from tests.stores.kinds import *  # noqa: F403 - a fixture for each kind of store
from tests.stores.kinds import STORE_KINDS


@pytest.fixture(params=STORE_KINDS)
def new_graph(request):
    """Gives an empty graph at each call, on each kind of store. It may empty the one that it gave before."""
    return request.getfixturevalue(f"new_{request.param}_graph")


@pytest.fixture
def graph(new_graph):
    return new_graph()
