import pytest

from graphrec.text.entities import find_hashtags, find_mentions
from graphrec.text.links import without_urls
from tests.worlds import SHARED, needs_shared


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ("#owls, (#Bats) #2021 #no#way &#39; a#b", ["owls", "Bats"]),
        ("＃本 #किताबें #café", ["本", "किताबें", "café"]),
        ("https://example.org/#top #real", ["real"]),
    ],
)
def test_hashtags(text, tags):
    assert find_hashtags(without_urls(text)) == tags


@needs_shared
@pytest.mark.parametrize(
    ("group", "find", "misses"),
    [("hashtags", find_hashtags, 1), ("hashtags_from_astral", find_hashtags, 0), ("mentions", find_mentions, 1)],
)
def test_against_twitter_text(group, find, misses):
    """The misses: a fragment on an address with no scheme, and `@name@host`, which here is a Mastodon handle."""
    yaml = pytest.importorskip("yaml")
    cases = yaml.safe_load((SHARED / "formats/samples/twitter-text/extract.yml").read_bytes())["tests"][group]
    wrong = [case["text"] for case in cases if find(without_urls(case["text"])) != case["expected"]]
    assert len(wrong) == misses, wrong
