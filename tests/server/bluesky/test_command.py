"""What `feed` refuses to start with."""

import os
import subprocess
import sys

import pytest

import graphrec
from graphrec.errors import OptionError
from graphrec.server.bluesky import FeedSettings
from graphrec.server.bluesky.subscription import V2_PATH, Cursor, Subscription
from tests.server.bluesky.feeds import PROGRAM, PUBLISHER, arguments
from tests.server.bluesky.network import HOSTNAME
from tests.server.processes import PATIENCE, ROOT, TOKEN


@pytest.fixture
def refusal(tmp_path, jetstream, directory):
    def refusal(*options):
        command = [sys.executable, *PROGRAM, *arguments(tmp_path / "store", jetstream.urls["v2"], directory), *options]
        env = {name: value for name, value in os.environ.items() if name != "GRAPHREC_TOKEN"}
        done = subprocess.run(
            [*command, "--port", "0"], cwd=ROOT, env=env, capture_output=True, text=True, timeout=PATIENCE
        )
        assert (done.returncode, len(done.stderr.splitlines()), jetstream.queries) == (1, 1, [])
        return done.stderr

    return refusal


def test_it_needs_a_token(refusal, tmp_path):
    assert "needs a token" in refusal()
    assert not (tmp_path / "store").exists()


def test_the_default_expiry_does_not_erase_a_loaded_store(refusal, tmp_path):
    with graphrec.open(tmp_path / "store") as graph:
        graph.add([{"id": "1", "user": "ana", "time": "2020-10-24", "text": "owls"}])
        assert "--expire-after never" in refusal("--token", TOKEN)
        assert graph.stats()["posts"] == 1


@pytest.mark.parametrize(
    "change",
    [
        *({"hostname": name} for name in ("https://a.org", "a.org:8443", "localhost", "10.0.0.1", "")),
        {"publisher": "ana.bsky.social"},
        *({"name": name} for name in ("", "a/b", "..")),
        *({"languages": (tag,)} for tag in ("english", "en,de", "")),
        *({"jetstream": address} for address in ("https://a.org", "wss://", "wss://a.org:port", "wss://a.org/#x")),
        {"directory": "plc.directory"},
        {"erase_every": 0},
    ],
)
def test_bad_settings(change):
    with pytest.raises(OptionError):
        FeedSettings(**{"hostname": HOSTNAME, "publisher": PUBLISHER, **change})


def test_an_addresss_own_parameters_are_kept_and_its_cursor_is_only_the_first():
    subscription = Subscription("wss://a.example?dids=did:web:a.example&cursor=7")
    assert subscription.address(None).startswith(f"wss://a.example{V2_PATH}?collections=")
    assert subscription.address(None).endswith("&dids=did%3Aweb%3Aa.example&cursor=7")
    assert subscription.address(Cursor(subscription.server, 2 * 10**15, 9)).endswith("example&cursor=9")
