"""Topics, trends and anchor words, and the scoring of texts that are not in the store."""

from collections.abc import Callable, Iterable, Mapping
from datetime import date, timedelta
from typing import TYPE_CHECKING, Any, cast

from msgspec import Struct

from graphrec.api.choosing import Choice
from graphrec.api.handle import Duration, Handle, Time, chosen_kind, moment
from graphrec.errors import OptionError
from graphrec.recommenders import only_kind
from graphrec.recommenders.base import DEFAULT_PRESET
from graphrec.times import DAY, parse_duration, parse_time
from graphrec.walks.plans import significant

if TYPE_CHECKING:
    from graphrec.recommenders.text.base import TextRecommender
    from graphrec.recommenders.text.topics import TopicSessionGraph

_UNUSED = 0.02
"""A topic with less than this part of an even share is one that the data has no use for."""


class Topic(Struct, frozen=True, omit_defaults=True):
    number: int
    share: float
    """Of all that has been shared."""
    words: list[str]
    """The heaviest first."""
    interest: float | None = None
    """Its share of a user's preference, if one was named."""


class Trend(Struct, frozen=True, omit_defaults=True):
    day: str
    """A UTC date."""
    word: str
    count: int
    mean: float
    """The word's count on the average day; per post, if normalised."""
    sigmas: float
    """How many standard deviations the day lies above that."""
    interest: float | None = None
    """A user's score for a post that says just this word, if one was named."""


class Anchors(Struct, frozen=True):
    user: str
    words: list[str]
    coverage: float
    """The share of the user's posts that hold one of the words."""


class Topics(Handle):
    if TYPE_CHECKING:
        _choice: Callable[..., Choice]  # of Asking, which keeps the models that have been used

    def topics(
        self,
        time: Time | None = None,
        *,
        user: str | int | None = None,
        words: int = 10,
        preset: str = DEFAULT_PRESET,
        params: Mapping[str, object] | None = None,
    ) -> list[Topic]:
        """The topics of `topic-stg` as of `time`: the largest first or, with a `user`, those that interest them most.

        >>> topics = demo.topics(words=3, params={"topics": 12})
        >>> len(topics[0].words), round(sum(topic.share for topic in topics), 2)
        (3, 1.0)
        """
        from graphrec.recommenders.text.surveys import topic_shares

        _require_positive(words=words)
        at = moment(time, self.store.summary())
        asking = None if user is None else self._id_of(user, at)
        method = cast("TopicSessionGraph", self._text_method("topic-stg", at, preset, params))
        shares, liked = topic_shares(self.store, method, at, asking)
        topics = [
            Topic(number, share, [word for word, _ in heaviest], None if liked is None else float(liked[number]))
            for number, (share, heaviest) in enumerate(
                zip(shares.tolist(), method.folding.model.top_words(words), strict=True)
            )
            if share * len(shares) > _UNUSED
        ]
        return sorted(topics, key=lambda topic: (-round(topic.interest or 0, 9), -round(topic.share, 9)))

    def trending(
        self,
        time: Time | None = None,
        *,
        day: Time | None = None,
        user: str | int | None = None,
        top: int = 20,
        sigmas: float = 3.0,
        min_count: int = 10,
        normalise: bool = False,
        window: Duration | None = None,
        method: str = "lsi",
        preset: str = DEFAULT_PRESET,
        params: Mapping[str, object] | None = None,
    ) -> list[Trend]:
        """The `top` words and hashtags of each UTC day before `time`, or of one `day`, that burst above their mean.

        The latest day comes first, and within it the greatest excess. With a `user`, `method` scores their interest.

        >>> any(trend.word.endswith("fair") for trend in demo.trending(user="ana"))
        True
        """
        from graphrec.recommenders.text.surveys import trends

        _require_positive(top=top, sigmas=sigmas, min_count=min_count)
        summary = self.store.summary()
        at, length = moment(time, summary), None if window is None else parse_duration(window)
        chosen_kind("posts", summary, at)
        asking, only = None if user is None else self._id_of(user, at), None if day is None else parse_time(day) // DAY
        by_day: dict[int, list[Any]] = {}
        for trend in trends(self.store, at, length, sigmas=sigmas, min_count=min_count, normalise=normalise):
            if only in (None, trend.day):
                by_day.setdefault(trend.day, []).append(trend)
        found = [trend for each in sorted(by_day, reverse=True) for trend in by_day[each][:top]]
        interests: list[float] | list[None] = [None] * len(found)
        if asking is not None and found:
            interests = self._scores(asking, [trend.word for trend in found], at, method, preset, params)
        return [
            Trend(str(date(1970, 1, 1) + timedelta(number)), word, count, mean, deviations, interest)
            for (number, word, count, mean, deviations), interest in zip(found, interests, strict=True)
        ]

    def anchors(self, time: Time | None = None, *, user: str | int | None = None, days: int = 3) -> list[Anchors]:
        """The words that only one user has written, on `days` days or more: of one `user`, or of all who have any.

        >>> import graphrec
        >>> with graphrec.open(scratch) as graph:
        ...     _ = graph.add([{"id": n, "user": "ana", "time": f"2024-03-0{n}", "text": "Hi @mum"} for n in "123"])
        ...     graph.anchors()
        [Anchors(user='@ana', words=['@mum'], coverage=1.0)]
        """
        from graphrec.recommenders.text.training import anchors_of, visible_posts
        from graphrec.text.counts import count_words, require_words

        _require_positive(days=days)
        at = moment(time, self.store.summary())
        asking, posts = None if user is None else self._id_of(user, at), visible_posts(self.store.records(), at)
        require_words(counts := count_words([post.text for post in posts]))
        found = [
            Anchors(node.name if (node := self.store.user(author, at)) else author, *anchors)
            for author, anchors in anchors_of(posts, counts, days).items()
            if asking in (None, author)
        ]
        return sorted(found, key=lambda anchors: -anchors.coverage)

    def score_texts(
        self,
        user: str | int,
        texts: Iterable[str],
        time: Time | None = None,
        *,
        method: str = "lsi",
        preset: str = DEFAULT_PRESET,
        params: Mapping[str, object] | None = None,
    ) -> list[float]:
        """The score that a text method would give each text, as a post, for `user` at `time`.

        >>> demo.score_texts("ana", ["xyzzy"], method="tfidf")
        [0.0]
        """
        at = moment(time, self.store.summary())
        given = [texts] if isinstance(texts, str) else list(texts)
        return self._scores(self._id_of(user, at), given, at, method, preset, params)

    def _scores(
        self, user: str, texts: list[str], time: int, method: str, preset: str, params: Mapping[str, object] | None
    ) -> list[float]:
        scorer = self._text_method(method, time, preset, params).scorer(self.store, time, texts, only=user)
        return [significant(score) for score in scorer(user, time, range(len(texts)))]

    def _id_of(self, user: str | int, time: int) -> str:
        if node := self.store.user(str(user), time):
            return node.key
        raise self._unknown_user(str(user))

    def _text_method(
        self, method: str, time: int, preset: str, params: Mapping[str, object] | None
    ) -> "TextRecommender[Any]":
        if only_kind(method) != "posts":
            raise OptionError(f"{method} does not go by text. Choose lsi, tfidf or topic-stg.")
        summary = self.store.summary()
        choice = self._choice(summary, method, chosen_kind("posts", summary, time), preset, "1s", params)
        return cast("TextRecommender[Any]", choice.stored(self.store, time) or choice.fitted(self.store, time))


def _require_positive(**values: float) -> None:
    for name, value in values.items():
        if not 0 < value <= 1e9:
            raise OptionError(f"{name} must be above 0 and at most a billion, not {value}.")
