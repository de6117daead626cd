"""What records state, as edges that start at the record: who made it, what it links to, what it passes on.

The versions of a post add up. Each fact counts from the first version that states it.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain, compress
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphrec.graph.edges import SOURCE, TARGET, TIME, Edges, distinct, stated
from graphrec.graph.nodes import Nodes
from graphrec.graph.versions import in_order
from graphrec.records import UNDATED, Event, Follow, Interaction, Like, Post, Rename, handle_key
from graphrec.text.links import host_of
from graphrec.text.words import tokenise
from graphrec.walks.relations import Label

MOST_OF_A_KIND = 256
"""Links, hashtags, mentions or distinct words of one post that become edges. Shortcuts multiply them."""

NO_EDGES: Edges = np.empty((0, 4), np.int64)
Numbering = Callable[[Iterable[str]], NDArray[np.int64]]


class _Table:
    """Records of one type, read a field at a time."""

    def __init__(self, records: Sequence[Any], label: Label, nodes: Nodes) -> None:
        self.records, self.nodes = records, nodes
        self.subjects = nodes.number(label, map(attrgetter("id"), records))
        self.times = np.fromiter(map(attrgetter("time"), records), np.int64)

    def field(self, name: str) -> list[Any]:
        return list(map(attrgetter(name), self.records))

    def single(self, values: Sequence[str | None], numbering: Numbering) -> Edges:
        """An edge for each record that has a value."""
        if not any(values):
            return NO_EDGES
        rows = np.fromiter(compress(range(len(values)), values), np.int64)
        return stated(self.subjects, self.times, rows, numbering(filter(None, values)))

    def several(self, values: Sequence[Sequence[Any]], numbering: Callable[[Any], NDArray[np.int64]]) -> Edges:
        """An edge for each of each record's values."""
        if not any(values):
            return NO_EDGES
        rows = np.arange(len(values)).repeat(np.fromiter(map(len, values), np.int64))
        return stated(self.subjects, self.times, rows, numbering(chain.from_iterable(values)))


class Facts:
    """Every attribute but `nodes` is a table of edges. Unless noted, it starts at a record, which is also its `via`."""

    active: Edges
    handle: Edges
    name: Edges

    def __init__(self, events: Iterable[Event]) -> None:
        self.nodes = Nodes()
        by_type: dict[type, list[Any]] = {Post: [], Like: [], Follow: [], Interaction: [], Rename: []}
        for event in events:
            by_type[type(event)].append(event)
        posts = _Table(in_order(by_type.pop(Post)), Label.Tweet, self.nodes)
        self._read_authors(posts)
        self._read_content(posts)
        self._read_words(posts)

        self.likes = self._other(by_type[Like], "post", self._as(Label.Tweet))
        self.follows = self._other(by_type[Follow], "followee", self.nodes.accounts)
        self.items = self._other(by_type[Interaction], "item", self._as(Label.Item))
        self.actor = self._other(list(chain(*by_type.values())), "user", self._as(Label.User))
        dated = self.actor[self.actor[:, TIME] != UNDATED] if by_type[Follow] else self.actor
        self.active = np.concatenate((self.active, dated))
        if by_type[Rename]:
            renames = _Table(by_type[Rename], Label.Event, self.nodes)
            self.handle, self.name = map(
                np.concatenate, zip((self.handle, self.name), self._handles(renames), strict=True)
            )

    def _as(self, label: Label) -> Numbering:
        return partial(self.nodes.number, label)

    def _earliest(self, edges: Edges, most: int = MOST_OF_A_KIND) -> Edges:
        return distinct(edges, most, len(self.nodes)) if len(edges) > 1 else edges

    def _other(self, records: list[Any], field: str, numbering: Numbering) -> Edges:
        if not records:
            return NO_EDGES
        table = _Table(records, Label.Event, self.nodes)
        return self._earliest(table.single(table.field(field), numbering))

    def _read_authors(self, posts: _Table) -> None:
        users = posts.field("user")
        self.poster = self._earliest(posts.single(users, self._as(Label.User)), most=1)
        published = posts.single([(not post.via and post.user) or None for post in posts.records], self._as(Label.User))
        self.publisher = self._earliest(published, most=1)
        self.active = published
        self.handle, self.name = self._handles(posts)
        # The first version decides whether a post is a repost, and so never an item itself.
        first_versions = {post.id: post for post in reversed(posts.records)}
        originals = [post if first_versions[post.id].repost_of is None else None for post in posts.records]
        self.itself = self._earliest(posts.single([post and post.id for post in originals], self._as(Label.Tweet)))
        authors = [post and (post.user or (post.handle and handle_key(post.handle))) for post in originals]
        self.author = self._earliest(posts.single(authors, self.nodes.accounts), most=1)

    def _handles(self, table: _Table) -> tuple[Edges, Edges]:
        """From the user to the handle, and to its spelling, each time that a record gives both."""
        named = [record.handle if record.user else "" for record in table.records]
        names = table.single(named, self._as(Label.Spelling))
        names[:, SOURCE] = self.nodes.number(Label.User, compress(map(attrgetter("user"), table.records), named))
        keys = {name: handle_key(name) for name in set(named)}
        handles = names.copy()
        handles[:, TARGET] = self.nodes.number(Label.Handle, map(keys.__getitem__, filter(None, named)))
        return handles, names

    def _read_content(self, posts: _Table) -> None:
        tweets = self._as(Label.Tweet)
        self.reposts = self._earliest(posts.single(posts.field("repost_of"), tweets), most=1)
        self.quotes = self._earliest(posts.single(posts.field("quote_of"), tweets), most=1)
        self.replies = self._earliest(posts.single(posts.field("reply_to"), tweets), most=1)
        self.tags = self._earliest(posts.several(posts.field("hashtags"), self._as(Label.Hashtag)))
        self.mentions = self._earliest(posts.several(posts.field("mentions"), self.nodes.accounts))

        links = posts.field("links")
        linked = posts.several(links, lambda each: self.nodes.number(Label.URL, map(attrgetter("key"), each)))
        self.links = self._earliest(linked)
        self.spellings = linked.copy()  # from the link
        self.spellings[:, SOURCE] = linked[:, TARGET]
        self.spellings[:, TARGET] = self.nodes.number(
            Label.Spelling, map(attrgetter("url"), chain.from_iterable(links))
        )
        urls = self.nodes.by_label[Label.URL]
        self.hosts = np.zeros((len(urls), 4), np.int64)  # from the link, at all times
        self.hosts[:, SOURCE] = list(urls.values())
        self.hosts[:, TARGET] = self.nodes.number(Label.Source, map(host_of, urls))
        self.hosts[:, TIME] = np.iinfo(np.int64).min

    def _read_words(self, posts: _Table) -> None:
        tokens = tokenise(posts.field("text"))
        words = self.nodes.number(Label.Word, tokens.vocabulary)[tokens.word]
        self.words = self._earliest(stated(posts.subjects, posts.times, tokens.text.astype(np.int64), words))
