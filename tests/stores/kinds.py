"""The kinds of store that the contract tests run on. Each has a fixture `new_KIND_graph`."""

import shutil
from itertools import count

import pytest

import graphrec

STORE_KINDS = ["embedded"]


@pytest.fixture
def new_embedded_graph(tmp_path):
    numbers, opened = count(), []

    def new():
        opened.append(graphrec.open(tmp_path / f"store-{next(numbers)}"))
        opened[-1].add([])
        return opened[-1]

    yield new
    for graph in opened:
        graph.close()
    shutil.rmtree(tmp_path, ignore_errors=True)
