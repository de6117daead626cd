import pytest
from ada_url import normalize_url
from hypothesis import given, settings
from hypothesis import strategies as st

from graphrec.text.links import parse_link


@pytest.mark.parametrize(
    ("url", "key"),
    [
        ("HTTPS://M.EXAMPLE.ORG:443/a/../Owls/amp/?fbclid=1#top", "example.org/Owls"),
        ("https://m.org/#!/owls", "m.org#!/owls"),
        ("https://youtu.be/abc?t=4", "youtube.com/watch?v=abc"),
        ("https://bücher.example", "xn--bcher-kva.example"),
    ],
)
def test_keys(url, key):
    assert parse_link(url).key == key


@pytest.mark.parametrize("url", ["javascript:alert(1)", "ftp://example.org", "https://", "example.org"])
def test_only_web_addresses_are_links(url):
    assert parse_link(url) is None


@settings(derandomize=True, max_examples=300, database=None)
@given(st.lists(st.sampled_from(["/", ".", "%2e", "a", "?", "&", "utm_a=1", "#", "@", "é", " ", "amp"]), max_size=8))
def test_a_link_agrees_with_the_whatwg_parser_and_with_its_own_spelling(pieces):
    url = "https://example.org/" + "".join(pieces)
    link = parse_link(url)
    assert link.key == parse_link(normalize_url(url) + ("" if "#" in url else "#")).key
    assert parse_link(link.url) == link
