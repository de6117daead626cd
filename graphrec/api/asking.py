"""Recommending: for a user, for many, and by an item."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property
from operator import index
from typing import Unpack

from graphrec.api.batching import Batch, answers
from graphrec.api.choosing import Choice
from graphrec.api.filtering import FilterOptions, filters_of, item_key
from graphrec.api.handle import Duration, Handle, Time, chosen_kind, moment
from graphrec.api.picks import Picks, picks_of
from graphrec.errors import NotFoundError, OptionError
from graphrec.recommenders import only_kind
from graphrec.recommenders.base import DEFAULT_PRESET
from graphrec.recommenders.similar import Similar
from graphrec.stores.base import Summary
from graphrec.times import LATEST
from graphrec.walks.plans import Query
from graphrec.walks.relations import Kind

MOST_PICKS = 1_000_000
_MOST_CHOICES = 256

_similar = cache(Similar)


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
            return picks_of(recommender, recommender.recommend(store, query, explain), at, offset)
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
        cluster: str | None = None,
        **filters: Unpack[FilterOptions],
    ) -> Iterator[Picks]:
        """`recommend` for each pair of user and time, in their order, on all cores. Unknown users get what is popular.

        `cluster` is the address of a Dask scheduler whose workers can open the store.

        >>> [picks.known for picks in demo.recommend_batch([("ana", "2024-03-10"), ("nobody", None)])]
        [True, False]
        """
        store, count = self.store, _count(top, offset)
        summary = store.summary()
        asked = [(str(user), moment(time, summary)) for user, time in requests]
        times = [time for _, time in asked] or [moment(None, summary)]
        chosen = chosen_kind(kind or only_kind(method), summary, max(times))
        choice, parsed = self._choice(summary, method, chosen, preset, horizon, params), filters_of(chosen, filters)
        model = None if choice.stored(store, min(times)) else choice.fitted(store, min(times)).model
        batch = Batch(
            self._address, method, chosen, preset, horizon, dict(params or {}), count, offset, explain, parsed, model
        )
        return answers(batch, store, asked, cluster)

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
                return picks_of(_similar(each), _similar(each).recommend(store, query, explain), at, offset)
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
