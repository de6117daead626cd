import pytest

import graphrec


@pytest.fixture(scope="session")
def society(tmp_path_factory):
    """Synthetic posts. Evaluating changes nothing, so the tests can share them."""
    with graphrec.open(tmp_path_factory.mktemp("society") / "store") as graph:
        graph.load_demo(4000)
        yield graph
