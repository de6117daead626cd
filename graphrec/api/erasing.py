"""Taking records out: on request, or for their age."""

from collections.abc import Iterable, Iterator

from graphrec.api.handle import Handle, Names, Time, names
from graphrec.api.training import Training
from graphrec.errors import NotFoundError, OptionError
from graphrec.graph.forgetting import (
    SOMEBODY_FORGOTTEN,
    is_known_by_handle,
    mark_of,
    names_in,
    post_name,
    posts_by,
    without,
)
from graphrec.progress import log
from graphrec.recommenders import method_named
from graphrec.records import Delete, Post, Record, Rename, handle_key
from graphrec.times import LATEST, format_duration, format_time, parse_time

_EXPIRED_AT_ONCE = 2000
_STALE_NOTE = "forgetting.since"
"""The time after which models may hold what was forgotten. It outlasts a crash, so that the next run drops them."""


def expire_some(graph: Handle, before: int, most: int) -> int:
    """One step of `Graph.expire`, in a write of its own."""
    with graph.store.writing() as writer:
        return writer.expire(before, most)


class Erasing(Training):
    def forget(self, users: Names = (), posts: Names = (), *, for_good: bool = True, thorough: bool = True) -> int:
        """Erases users, by id or handle, and posts, by id, from all times. Returns how many records went.

        With a user go their posts, likes and follows; with a post, its copies and likes. Others' posts stay, less
        what points to them. `for_good` keeps it all out of later loads. `thorough` also clears the store's files and
        fits anew the models that may hold their words, which takes as long as copying the store and training them;
        without it, those models are only dropped.

        >>> demo.forget(users="ana") > 0
        True
        """
        users, posts = names(users), names(posts)
        if not users and not posts:
            raise OptionError("name a user or a post to forget.")
        stale_since = int(self.store.note(_STALE_NOTE) or LATEST)
        with self.store.writing() as writer:
            accounts = self._accounts(users) if users else {}
            gone = set(map(post_name, posts)).union(*accounts.values())
            if accounts:
                gone.update(map(post_name, self._posts_by(gone)))
            changed = {
                record: left
                for record in self._scan()
                if (for_good or not isinstance(record, Delete)) and (left := without(record, gone)) is not record
            }
            self._refuse_unknown(accounts, posts, changed)
            writer.remove(list(changed))
            if for_good:
                writer.add(list(map(Delete, [SOMEBODY_FORGOTTEN, *sorted(map(mark_of, gone))])))
            writer.add(list(filter(None, changed.values())))
            events = [record for record in changed if not isinstance(record, Delete)]
            stale_since = min([stale_since, *(record.time for record in events)])
            writer.set_note(_STALE_NOTE, str(stale_since))
        self._redo_models(stale_since, thorough)
        erased = (record for record in events if changed[record] is None)
        return len({record.id for record in erased if not getattr(record, "via", "") or post_name(record.id) in gone})

    def expire(self, before: Time) -> int:
        """Removes the records from before a time, a few at once so that answers go on. Returns how many.

        >>> demo.expire("2024-03-08") > 0, demo.stats()["first"] > "2024-03-08"
        (True, True)
        """
        cutoff, total = parse_time(before), 0
        while True:
            total += (count := expire_some(self, cutoff, _EXPIRED_AT_ONCE))
            if count < _EXPIRED_AT_ONCE:
                return total

    def _scan(self) -> Iterator[Record]:
        return (record for batch in self.store.records() for record in batch)

    def _accounts(self, typed: Iterable[str]) -> dict[str, set[str]]:
        """All the names of each account: its id, and its handles that no other account has taken since.

        One person can be there twice, by id and, from a file that has no ids, by handle.
        """
        last_used: dict[str, tuple[int, str]] = {}
        without_id: dict[str, str] = {}
        for record in self._scan():
            if isinstance(record, Post | Rename) and record.handle and record.user:
                key, use = handle_key(record.handle), (record.time, record.user)
                if isinstance(record, Post) and is_known_by_handle(record):
                    without_id[key] = record.user
                else:
                    last_used[key] = max(last_used.get(key, use), use)
        handles: dict[str, set[str]] = {}
        for key, (_, holder) in last_used.items():
            handles.setdefault(holder, set()).add(key)

        def names_of(name: str) -> set[str]:
            key, user = handle_key(name), self.store.user(name, LATEST)
            if user and user.key == name and without_id.get(key) != name:
                found = {name, *handles.get(name, ())}
            elif key in last_used:
                found = {last_used[key][1], *handles[last_used[key][1]]}
            else:
                found = {key, user.key if user else name}
            return found | {without_id[key] for key in found if key in without_id}

        return {name: names_of(name) for name in typed}

    def _posts_by(self, accounts: set[str]) -> set[str]:
        """Less those that only a copy's handle lays at their door, while the post itself names another account."""
        ids = posts_by(self._scan(), accounts)
        versions = (post for post in self.store.versions(ids) if isinstance(post, Post) and not post.via)
        return ids - {post.id for post in versions if not is_known_by_handle(post) and post.user not in accounts}

    def _refuse_unknown(self, accounts: dict[str, set[str]], posts: Iterable[str], changed: Iterable[Record]) -> None:
        """A mention is enough to know a user, and a like to know a post. Forgetting twice is no mistake."""
        seen = set().union(*map(names_in, changed))

        def is_known(names: set[str]) -> bool:
            return not seen.isdisjoint(names) or bool(self.store.versions(list(map(mark_of, names))))

        for name, found in accounts.items():
            if not is_known(found):
                raise self._unknown_user(name)
        for id_ in posts:
            if not is_known({post_name(id_)}):
                raise NotFoundError(f"this store has no post {id_!r}, so nothing was forgotten. Check the id.")

    def _redo_models(self, since: int, thorough: bool) -> None:
        """`blend` holds a few dozen weights and no word or name, so its models stay."""
        models = self.store.summary().models
        stale = [key for key in models if key.cutoff > since and method_named(key.method).needs_model]
        chosen = [self.store.model(key).settings.get("params") for key in stale]
        if stale:
            self.store.delete_models(stale)
        with self.store.writing() as writer:
            writer.set_note(_STALE_NOTE, "")
        if not thorough:
            return
        self.store.scrub()
        for key, params in zip(stale, chosen, strict=True):
            if key.kind in self.store.summary().kinds:
                log.info(f"Fitting the {key.method} model anew, without what was forgotten.")
                until, horizon = format_time(key.cutoff), format_duration(key.horizon)
                self.train(key.method, kind=key.kind, until=until, horizon=horizon, preset=key.preset, params=params)
