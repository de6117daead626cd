"""Filters as people give them, turned into keys."""

from typing import TypedDict

from graphrec.api.handle import Duration, Names, names
from graphrec.errors import OptionError
from graphrec.text.entities import hashtag_key
from graphrec.text.links import host_of, link_key
from graphrec.times import parse_duration
from graphrec.walks.plans import Filters
from graphrec.walks.relations import Kind


class FilterOptions(TypedDict, total=False):
    """An item must pass each filter that is given, by matching any one of its values."""

    hashtags: Names | None
    hosts: Names | None
    authors: Names | None
    """Of a post, its author; of a link or a plain item, anybody who has shared it."""
    max_age: Duration | None
    """Since its first share."""
    exclude: Names | None
    candidates: Names | None
    """Rank only these."""


def item_key(kind: Kind, item: str) -> str:
    return link_key(item) or item if kind == "links" else item


def filters_of(kind: Kind, options: FilterOptions) -> Filters | None:
    if unknown := options.keys() - FilterOptions.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {unknown.pop()!r}")

    def listed(option: Names | None) -> tuple[str, ...]:
        return () if option is None else names(option)

    max_age, candidates = options.get("max_age"), options.get("candidates")
    filters = Filters(
        hashtags=tuple(map(hashtag_key, listed(options.get("hashtags")))),
        hosts=tuple(host_of(item_key("links", host)) for host in listed(options.get("hosts"))),
        authors=listed(options.get("authors")),
        max_age=None if max_age is None else parse_duration(max_age),
        exclude=tuple(item_key(kind, item) for item in listed(options.get("exclude"))),
        candidates=None if candidates is None else tuple(item_key(kind, item) for item in names(candidates)),
    )
    if kind == "items" and (filters.hashtags or filters.hosts):
        raise OptionError("plain items have no hashtags or hosts to filter by.")
    return None if filters == Filters() else filters
