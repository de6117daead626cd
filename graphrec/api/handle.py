"""What all parts of the facade share: the store, and the defaults that depend on what it holds."""

import os
import threading
import time as clock
from bisect import bisect
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from difflib import get_close_matches
from pathlib import Path
from typing import Self

from graphrec.errors import NotFoundError, OptionError, TooLittleDataError
from graphrec.stores import DEFAULT_STORE, open_store
from graphrec.stores.base import Store, Summary
from graphrec.times import SECOND, parse_time
from graphrec.walks.relations import KINDS, Kind

Time = str | int | float | datetime | date
"""An ISO 8601 date or time, a datetime, or epoch seconds. No offset means UTC."""
Duration = str | int | float | timedelta
"""`90s`, `15m`, `3h`, `7d`, a timedelta, or seconds."""
Names = str | Iterable[str]

_MOST_COMPARED = 20_000


class Handle:
    def __init__(self, store: str | os.PathLike[str] | None = None) -> None:
        address = (os.environ.get("GRAPHREC_STORE") or DEFAULT_STORE) if store is None else os.fspath(store)
        if not address:
            raise OptionError("the store's name is empty. Give a folder or a Neo4j address.")
        self._address = address if "://" in address else str(Path(address).expanduser().absolute())
        self._store: Store | None = None
        self._opening = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        store, self._store = self._store, None
        if store:
            store.close()

    @property
    def store(self) -> Store:
        """To read. There must be one."""
        return self._store or self._open(create=False)

    def _open(self, create: bool) -> Store:
        with self._opening:
            if self._store is None:
                self._store = open_store(self._address, create=create)
            return self._store

    def _unknown_user(self, name: str) -> NotFoundError:
        typed = name.removeprefix("@").casefold()
        known = {each.casefold(): each for each in self.store.user_names()}
        if len(known) > _MOST_COMPARED:  # difflib takes microseconds a name, so take those that sort beside it
            ordered = sorted(known)
            place = max(0, bisect(ordered, typed) - _MOST_COMPARED // 2)
            known = {each: known[each] for each in ordered[place : place + _MOST_COMPARED]}
        close = get_close_matches(typed, known, n=3, cutoff=0.7) or sorted(each for each in known if typed in each)[:3]
        advice = (
            f"Did you mean {' or '.join(known[each] for each in close)}?"
            if close
            else "Give an account's id or handle."
        )
        return NotFoundError(f"this store has no user {name!r}. {advice}")


def moment(time: Time | None, summary: Summary) -> int:
    """By default just after the newest event, on a whole second, or now if that is earlier."""
    if time is not None:
        return parse_time(time)
    now = clock.time_ns() // 1000 + 1
    return now if summary.last is None else min(now, (summary.last // SECOND + 1) * SECOND)


def chosen_kind(kind: str | None, summary: Summary, time: int) -> Kind:
    """By default the first that the store has by then."""
    kinds = summary.kinds
    if kind in kinds:
        return kind
    if kind is not None and kind not in KINDS:
        raise OptionError(f"there is no kind {kind!r}. Choose from {', '.join(KINDS)}.")
    if not kinds:
        raise TooLittleDataError("this store has nothing to recommend yet. Load some posts first.")
    if kind is not None:
        raise TooLittleDataError(f"this store has no {kind}. Choose from {', '.join(kinds)}.")
    for each, first_share in kinds.items():
        if first_share < time:
            return each
    return next(iter(kinds))


def names(values: Names) -> tuple[str, ...]:
    """One name is a list of one, not of its letters."""
    return (str(values),) if isinstance(values, str | int) else tuple(map(str, values))
