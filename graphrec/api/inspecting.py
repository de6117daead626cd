"""Looking at what a store holds."""

from typing import TYPE_CHECKING, Any

from msgspec import Struct

from graphrec.api.asking import Asking
from graphrec.api.filtering import item_key
from graphrec.api.handle import Time
from graphrec.api.picks import Picks
from graphrec.graph.versions import shown_version
from graphrec.recommenders.base import DEFAULT_PRESET
from graphrec.times import LATEST, format_time, parse_time

if TYPE_CHECKING:
    import networkx

    from graphrec.recommenders.text.surveys import About


class Description(Struct, frozen=True):
    """What a person needs to judge a pick, as of its time."""

    age: int | None
    """Microseconds since its first share."""
    shares: int
    shared_by: list[str]
    """The last three, newest first."""
    text: str = ""
    """Of a post, if known, as is `author`."""
    author: str = ""


class Inspecting(Asking):
    def stats(self) -> dict[str, Any]:
        """Counts of posts, authors, nodes by label and edges by type, and the first and last event's time.

        >>> demo.stats()["posts"]
        2000
        """
        counts, summary = self.store.counts(), self.store.summary()
        first, last = (None if time is None else format_time(time) for time in (summary.first, summary.last))
        nodes, edges = counts.nodes, counts.edges
        if about := self._about(LATEST):
            nodes, edges = nodes | {"Topic": len(about.topics)}, edges | {"ABOUT": about.weights.nnz}
        return {
            "posts": counts.posts,
            "authors": counts.authors,
            "nodes": nodes,
            "edges": edges,
            "first": first,
            "last": last,
        }

    def sample_user(self) -> str | None:
        """The handle or id of a user who has just shared something popular, to try things out with."""
        if not self.store.summary().kinds:
            return None
        described = self.describe(next(self.recommend_batch([("", None)], method="popular", top=1)))
        return described[0].shared_by[0].removeprefix("@") if described else None

    def describe(self, picks: Picks) -> list[Description]:
        """For each pick: its age, who shared it and, of a post, its text.

        >>> all(each.text for each in demo.describe(demo.recommend("ana", kind="posts")))
        True
        """
        keys = [item_key(picks.kind, pick.item) for pick in picks]
        posts = shown_version(self.store.versions(keys), picks.time) if picks.kind == "posts" else {}
        return [
            Description(
                picks.time - sharing.first if sharing else None,
                sharing.users if sharing else 0,
                [user.name for user in sharing.latest] if sharing else [],
                *((post.text, f"@{post.handle}" if post.handle else post.user) if (post := posts.get(key)) else ()),
            )
            for key, sharing in zip(keys, self.store.sharing(picks.kind, keys, picks.time), strict=True)
        ]

    def to_networkx(self, time: Time | None = None) -> "networkx.MultiDiGraph":
        """The graph as it stood at `time`, or all of it. A node is named `Label:key`; an edge has `type` and `time`.

        >>> demo.to_networkx(time="2024-03-02").nodes["User:1001"]["handle"]
        'ana'
        """
        from graphrec.graph.view import add_topics, to_networkx

        records = [record for batch in self.store.records() for record in batch]
        at = LATEST if time is None else parse_time(time)
        graph = to_networkx(records, at)
        if about := self._about(at):
            add_topics(graph, about.topics, about.edges())
        return graph

    def _about(self, time: int) -> "About | None":
        """By the newest topic model whose cut-off is at most `time`, if there is one."""
        keys = [key for key in self.store.summary().models if key.method == "topic-stg" and key.cutoff <= time]
        if not keys:
            return None
        from graphrec.recommenders.text.surveys import about

        newest = max(keys, key=lambda key: (key.cutoff, key.preset == DEFAULT_PRESET))
        return about(self.store, self.store.model(newest), time)
