import pytest

from tests.server.bluesky.feeds import PROGRAM, Feed, arguments
from tests.server.bluesky.standins import Jetstream, Site
from tests.server.processes import TOKEN


@pytest.fixture
def directory():
    with Site() as site:
        yield site


@pytest.fixture
def jetstream():
    with Jetstream() as stream:
        yield stream


@pytest.fixture
def start_feed(start_server, tmp_path, jetstream, directory):
    """Each call starts a process on the same store."""
    feeds = []

    def start(*options, version="v2"):
        usual = arguments(tmp_path / "store", jetstream.urls[version], directory)
        server = start_server(*usual, *options, token=TOKEN, env={"no_proxy": "*"}, program=PROGRAM)
        feeds.append(Feed(server, jetstream))
        return feeds[-1]

    yield start
    for feed in feeds:
        feed.http.close()
