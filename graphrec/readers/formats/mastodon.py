"""What Mastodon's API and its export have in common: posts in HTML, and the addresses of statuses."""

import re
from html import unescape

from graphrec.readers.posts import TWITTER, Platform
from graphrec.records import MAX_KEY_LENGTH

_STATUS = re.compile(r"([^/]+)/(?:@(\w+)(@[^/]+)?|users/(\w+)/statuses)/(\d+)(?:\?.*)?")
_ANCHOR = re.compile(r"<a\s([^<>]*)>")
_HREF = re.compile(r"""href=["']([^"]*?)["'](?:\s|$)""")
_NOT_A_LINK = re.compile(r"""(?:class|rel)=["'][^"']*\b(?:mention|hashtag|tag)\b""")
_BREAK = re.compile(r"<br\s*/?>|</li>")
_TAG = re.compile(r"<[^<>]*>")
_PROFILE = re.compile(r"https?://([^/]{1,253})/(?:@|users/)([^/]{1,64})")


def _status_id(key: str) -> str | None:
    if not (match := _STATUS.fullmatch(key)):
        return None
    host, name, remote, user, number = match.groups()
    # Another server's view of a status numbers it in its own way.
    return "" if remote or len(key) > MAX_KEY_LENGTH - 30 else f"https://{host}/users/{name or user}/statuses/{number}"


MASTODON = Platform(TWITTER.media, _status_id)


def text_and_urls(html: str) -> tuple[str, list[str]]:
    """
    >>> text_and_urls('<p>Owls &amp; bats</p><p><a href="https://example.org"><span>example</span>.org</a></p>')
    ('Owls & bats\\n\\nexample.org', ['https://example.org'])
    """
    urls = [
        href[1].replace("&amp;", "&").replace("&#39;", "'")
        for attributes in _ANCHOR.findall(html)
        if not _NOT_A_LINK.search(attributes) and (href := _HREF.search(attributes))
    ]
    text = _TAG.sub("", _BREAK.sub("\n", html.replace("</p>", "\n\n"))).strip()
    try:
        return unescape(text), urls
    except ValueError:  # a character reference of thousands of digits
        return text, urls


def handle_at(profile: str) -> str:
    """
    >>> handle_at("https://toots.example/users/ana"), handle_at("https://toots.example/@ana")
    ('ana@toots.example', 'ana@toots.example')
    """
    match = _PROFILE.fullmatch(profile)
    return f"{match[2]}@{match[1]}" if match else ""
