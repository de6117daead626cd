import subprocess
import sys

import pytest

import graphrec


@pytest.fixture
def remote(new_neo4j_graph):
    return new_neo4j_graph()


@pytest.fixture
def demo(tmp_path):
    """An embedded store with synthetic posts."""
    with graphrec.open(tmp_path / "demo") as graph:
        graph.load_demo(1500)
        yield graph


@pytest.fixture
def command():
    def run(*words):
        return subprocess.run([sys.executable, "-m", "graphrec", *map(str, words)], capture_output=True, text=True)

    return run
