"""The stores agree on the Congress month. It takes minutes, so GRAPHREC_TEST_PAIRS says on how many pairs."""

import os
import random

import pytest

import graphrec
from graphrec.times import DAY, format_time
from tests.neo4j.agreement import METHODS, assert_same
from tests.neo4j.server import OwnServer
from tests.worlds import SHARED, needs_shared

PAIRS = int(os.environ.get("GRAPHREC_TEST_PAIRS", "0"))
pytestmark = [needs_shared, pytest.mark.skipif(not PAIRS, reason="takes minutes: set GRAPHREC_TEST_PAIRS=200")]


@pytest.fixture(scope="module")
def stores(tmp_path_factory):
    """With models for a horizon of 2s only, so that `blend` can be asked both ways at any time."""
    folder = tmp_path_factory.mktemp("congress")
    server = OwnServer(folder / "server", NEO4J_HEAP="2g", NEO4J_PAGES="1g")
    with graphrec.open(folder / "store") as embedded, pytest.MonkeyPatch.context() as patch:
        embedded.load(SHARED / "data/congress")
        embedded.train(until="2020-10-08", horizon="2s")
        server.import_from(embedded)
        patch.setenv("NEO4J_PASSWORD", server.password)
        with server, graphrec.open(server.address) as remote:
            yield embedded, remote


@pytest.fixture(scope="module")
def pairs(stores):
    """Authors at the very time of a post of theirs, and anybody at any time."""
    store, draw = stores[0].store, random.Random(0)
    first, last = store.summary().first + 8 * DAY, store.summary().last
    posts = sorted(
        (each.user, each.time) for batch in store.records() for each in batch if not each.via and each.time > first
    )
    users = sorted({user for user, _ in posts})
    return draw.sample(posts, PAIRS // 2) + [
        (draw.choice(users), draw.randrange(first, last)) for _ in range(PAIRS // 2)
    ]


@pytest.mark.parametrize("kind", ["links", "posts"])
@pytest.mark.parametrize("method", ["trained blend", *METHODS, "similar"])
def test_neo4j_gives_the_embedded_top_10(stores, pairs, method, kind):
    options = {"horizon": "2s"} if method == "trained blend" else {"method": method.replace("similar", "popular")}
    full = 0
    for user, time in pairs:
        expected = stores[0].recommend(user, format_time(time), kind=kind, **options)
        assert (expected.cutoff is not None) == (method == "trained blend")
        if method == "similar":
            item = expected[-1].item
            expected, found = (each.similar(item, format_time(time)) for each in stores)
        else:
            found = stores[1].recommend(user, format_time(time), kind=kind, **options)
        assert_same(found, expected, (user, time))
        full += len(found) == 10
    assert full > PAIRS / 2
