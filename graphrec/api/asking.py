"""Recommending: for a user, for many, and by an item."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property
from operator import index
from typing import Unpack

from graphrec import progress
from graphrec.api.choosing import Choice
from graphrec.api.filtering import FilterOptions, filters_of, item_key
from graphrec.api.handle import Duration, Handle, Time, chosen_kind, moment
from graphrec.errors import NotFoundError, OptionError
from graphrec.partitions import in_threads
from graphrec.recommenders import only_kind
from graphrec.recommenders.base import DEFAULT_PRESET, AnyRecommender, Pick
from graphrec.recommenders.similar import Similar
from graphrec.stores.base import Summary
from graphrec.times import LATEST
from graphrec.walks.plans import Query
from graphrec.walks.relations import Kind

MOST_PICKS = 1_000_000
_MOST_CHOICES = 256
_PARTITION = 200

_similar = cache(Similar)


class Picks(list[Pick]):
    """A list of picks, best first, that also tells what was asked."""

    __slots__ = ("cutoff", "kind", "known", "time")
    time: int
    """In microseconds since 1970, as is `cutoff`."""
    kind: Kind
    cutoff: int | None
    """Of the model that was used; None with built-in weights, or if the method has no model."""
    known: bool
    """False in a batch, for a name that the store has never seen."""


def _picks(recommender: AnyRecommender, picks: list[Pick], time: int, offset: int, known: bool = True) -> Picks:
    found = Picks(picks[offset:] if offset else picks)
    found.time, found.kind, found.cutoff, found.known = time, recommender.kind, recommender.cutoff, known
    return found


def _count(top: int, offset: int) -> int:
    if top > 0 and offset >= 0 and top + offset <= MOST_PICKS:
        return index(top + offset)
    raise OptionError(f"top must be a whole number from 1 and offset one from 0, together at most {MOST_PICKS:,}.")


class Asking(Handle):
    @cached_property
    def _choices(self) -> dict[tuple[object, ...], Choice]:
        return {}

    def recommend(
        self,
        user: str | int,
        time: Time | None = None,
        *,
        kind: str | None = None,
        method: str = "blend",
        top: int = 10,
        offset: int = 0,
        explain: bool = False,
        preset: str = DEFAULT_PRESET,
        horizon: Duration = "1s",
        params: Mapping[str, object] | None = None,
        **filters: Unpack[FilterOptions],
    ) -> Picks:
        """What `user`, an id or a handle, has not shared and is most likely to, going by what came before `time`.

        `params` sets the method's parameters. `horizon` and `preset` choose among trained models.

        >>> [pick] = demo.recommend("ana", time="2024-03-10", kind="posts", top=1, explain=True, max_age="1d")
        >>> abs(sum(reason.score for reason in pick.reasons) / pick.score - 1) < 1e-9
        True
        """
        store = self._store or self.store
        summary = store.summary()
        at = moment(time, summary)
        choice = self._choice(
            summary, method, chosen_kind(kind or only_kind(method), summary, at), preset, horizon, params
        )
        query = Query(str(user), at, _count(top, offset), filters_of(choice.kind, filters) if filters else None)
        recommender = choice.stored(store, at)
        try:
            if recommender is None:
                if store.user(str(user), at) is None:  # before the long wait for a fit
                    raise NotFoundError
                recommender = choice.fitted(store, at)
            return _picks(recommender, recommender.recommend(store, query, explain), at, offset)
        except NotFoundError:
            raise self._unknown_user(str(user)) from None

    def recommend_batch(
        self,
        requests: Iterable[tuple[str | int, Time | None]],
        *,
        kind: str | None = None,
        method: str = "blend",
        top: int = 10,
        offset: int = 0,
        explain: bool = False,
        preset: str = DEFAULT_PRESET,
        horizon: Duration = "1s",
        params: Mapping[str, object] | None = None,
        **filters: Unpack[FilterOptions],
    ) -> Iterator[Picks]:
        """`recommend` for each pair of user and time, in their order, on all cores. Unknown users get what is popular.

        >>> [picks.known for picks in demo.recommend_batch([("ana", "2024-03-10"), ("nobody", None)])]
        [True, False]
        """
        store, count = self.store, _count(top, offset)
        summary = store.summary()
        asked = [(str(user), moment(time, summary)) for user, time in requests]
        times = [time for _, time in asked] or [moment(None, summary)]
        chosen = chosen_kind(kind or only_kind(method), summary, max(times))
        choice, parsed = self._choice(summary, method, chosen, preset, horizon, params), filters_of(chosen, filters)
        for_strangers = (
            choice if method == "blend" else self._choice(summary, "popular", chosen, DEFAULT_PRESET, horizon, None)
        )
        earliest = choice.stored(store, min(times)) or choice.fitted(store, min(times))

        def answer(user: str | None, time: int) -> Picks:
            recommender = (for_strangers if user is None else choice).stored(store, time) or earliest
            try:
                picks = recommender.recommend(store, Query(user, time, count, parsed), explain)
            except NotFoundError:
                return answer(None, time)
            return _picks(recommender, picks, time, offset, known=user is not None)

        def answers() -> Iterator[Picks]:
            partitions = (asked[start : start + _PARTITION] for start in range(0, len(asked), _PARTITION))
            with progress.task("Recommending", len(asked)) as advance:
                for answered in in_threads(lambda partition: [answer(*request) for request in partition], partitions):
                    yield from answered
                    advance(len(answered))

        return answers()

    def similar(
        self,
        item: str | int,
        time: Time | None = None,
        *,
        kind: str | None = None,
        top: int = 10,
        offset: int = 0,
        explain: bool = False,
        **filters: Unpack[FilterOptions],
    ) -> Picks:
        """Items like `item`, a URL or an id, and of its kind: with the same sharers, hashtags and words before `time`.

        >>> len(demo.similar(demo.recommend("ana")[0].item, top=3))
        3
        """
        store = self.store
        summary = store.summary()
        at, likeliest = moment(time, summary), chosen_kind(kind, summary, 0)
        for each in [likeliest] if kind else summary.kinds:
            key = item_key(each, str(item))
            if store.sharing(each, [key], LATEST)[0]:
                query = Query(key, at, _count(top, offset), filters_of(each, filters))
                return _picks(_similar(each), _similar(each).recommend(store, query, explain), at, offset)
        raise NotFoundError(f"nobody in this store has shared {item!r}. Give a link, a post's id or an item's id.")

    def _choice(
        self,
        summary: Summary,
        method: str,
        kind: Kind,
        preset: str,
        horizon: Duration,
        params: Mapping[str, object] | None,
    ) -> Choice:
        key = (method, kind, preset, horizon, repr(params) if params else None)
        choice = self._choices.get(key)
        if choice is None or choice.models is not summary.models:
            if len(self._choices) > _MOST_CHOICES:
                self._choices.clear()
            choice = self._choices[key] = Choice(summary.models, method, kind, preset, horizon, params or {})
        return choice
