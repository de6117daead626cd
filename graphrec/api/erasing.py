"""Taking records out: on request, or for their age."""

from collections.abc import Iterator

from graphrec.api.handle import Names, Time, names
from graphrec.api.training import Training
from graphrec.errors import NotFoundError, OptionError
from graphrec.graph.forgetting import SOMEBODY_FORGOTTEN, makers, mark_of, without
from graphrec.graph.versions import carrier
from graphrec.progress import log
from graphrec.recommenders import method_named
from graphrec.records import Delete, Post, Record, Rename, handle_key
from graphrec.times import LATEST, format_duration, format_time, parse_time

_EXPIRED_AT_ONCE = 2000


class Erasing(Training):
    def forget(self, users: Names = (), posts: Names = (), *, for_good: bool = True, thorough: bool = True) -> int:
        """Erases users, by id or handle, and posts, by id, from all times. Returns how many records went.

        With a user go their posts, likes and follows, and others' mentions of them. `for_good` keeps it all out of
        later loads. `thorough` also clears the store's files and fits anew the models that may hold their words,
        which takes as long as copying the store and training them; without it, those models are only dropped.

        >>> demo.forget(users="ana") > 0
        True
        """
        user_ids = {self._user_id(name) for name in names(users)}
        post_ids = set(names(posts))
        if not user_ids and not post_ids:
            raise OptionError("name a user or a post to forget.")
        with self.store.writing() as writer:
            versions = self.store.versions(post_ids)
            self._refuse_unknown(post_ids - {record.id for record in versions})
            erased: list[Record] = [record for record in versions if not isinstance(record, Delete)]
            gone = self._names_of(user_ids)
            changed = [(record, left) for record in self._scan(gone) if (left := without(record, gone)) is not record]
            erased += [record for record, left in changed if left is None]
            writer.remove([record for record, _ in changed])
            if for_good:
                post_ids |= {record.id for record in erased if isinstance(record, Post)}
                marks = [SOMEBODY_FORGOTTEN, *map(mark_of, gone)] if gone else []
                writer.add([*map(Delete, sorted(post_ids)), *map(Delete, marks)])
            else:
                ids = {record.id for record in erased}
                writer.remove([record for record in self._scan(ids) if record.id in ids or carrier(record) in ids])
            writer.add([left for _, left in changed if left])
        touched = [*erased, *(record for record, _ in changed)]
        self._redo_models(
            min((record.time for record in touched if not isinstance(record, Delete)), default=LATEST), thorough
        )
        return len({record.id for record in erased})

    def expire(self, before: Time) -> int:
        """Removes the records from before a time, a few at once so that answers go on. Returns how many.

        >>> demo.expire("2024-03-08") > 0, demo.stats()["first"] > "2024-03-08"
        (True, True)
        """
        cutoff, total = parse_time(before), 0
        while True:
            with self.store.writing() as writer:
                total += (count := writer.expire(cutoff, _EXPIRED_AT_ONCE))
            if count < _EXPIRED_AT_ONCE:
                return total

    def _user_id(self, name: str) -> str:
        if user := self.store.user(name, LATEST):
            return user.key
        key = handle_key(name)
        if self.store.versions([mark_of(name), mark_of(key)]) or any(
            without(each, {key}) is not each for each in self._scan({key})
        ):
            return key if not self.store.versions([mark_of(name)]) else name
        raise self._unknown_user(name)

    def _refuse_unknown(self, post_ids: set[str]) -> None:
        """A post can be known by its id alone, from a like or a repost."""
        ids = sorted(post_ids)
        if unknown := [
            id_ for id_, shared in zip(ids, self.store.sharing("posts", ids, LATEST), strict=True) if not shared
        ]:
            raise NotFoundError(f"this store has no post {unknown[0]!r}, so nothing was forgotten. Check the id.")

    def _scan(self, wanted: set[str]) -> Iterator[Record]:
        """All records, unless nothing is wanted."""
        return (record for batch in (self.store.records() if wanted else ()) for record in batch)

    def _names_of(self, user_ids: set[str]) -> set[str]:
        """With the handles that no other account has taken since."""
        handles = {
            handle_key(record.handle)
            for record in self._scan(user_ids)
            if isinstance(record, Post | Rename) and record.handle and not user_ids.isdisjoint(makers(record))
        }
        return user_ids | {
            key for key in handles if (user := self.store.user(key, LATEST)) is None or user.key in user_ids
        }

    def _redo_models(self, since: int, thorough: bool) -> None:
        """`blend` holds a few dozen weights and no word or name, so its models stay."""
        stale = [
            key for key in self.store.summary().models if key.cutoff > since and method_named(key.method).needs_model
        ]
        settings = [self.store.model(key).settings for key in stale]
        if stale:
            self.store.delete_models(stale)
        if not thorough:
            return
        self.store.scrub()
        for key, each in zip(stale, settings, strict=True):
            if key.kind in self.store.summary().kinds:
                log.info(f"Fitting the {key.method} model anew, without what was forgotten.")
                until, horizon = format_time(key.cutoff), format_duration(key.horizon)
                self.train(
                    key.method, kind=key.kind, until=until, horizon=horizon, preset=key.preset, params=each["params"]
                )
