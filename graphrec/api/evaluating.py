"""Comparing methods."""

from collections.abc import Mapping
from concurrent.futures import Executor
from contextlib import closing, nullcontext
from typing import TYPE_CHECKING

from graphrec.api.handle import Handle, Names, Time, chosen_kind, moment, names
from graphrec.errors import OptionError, TooLittleDataError
from graphrec.partitions import threads_or
from graphrec.recommenders import METHODS, method_named
from graphrec.recommenders.base import DEFAULT_PRESET
from graphrec.stores.base import Summary
from graphrec.times import parse_time

if TYPE_CHECKING:
    from graphrec.evaluation.entries import Sweeps
    from graphrec.evaluation.results import Evaluation


class Evaluating(Handle):
    def evaluate(
        self,
        methods: Names = (),
        *,
        protocol: str = "replay",
        kind: str | None = None,
        since: Time | None = None,
        until: Time | None = None,
        preset: str = DEFAULT_PRESET,
        params: Mapping[str, object] | None = None,
        sweep: "Sweeps | None" = None,
        cluster: str | None = None,
        executor: Executor | None = None,
        **settings: object,
    ) -> "Evaluation":
        """Measures methods, or those that suit the store, and the protocol's controls. The store is left as it is.

        A method can carry parameters: `stg:beta=0`. `params` and `sweep` reach the protocol and each method that has
        them. The protocol's, such as `horizon` or `split`, can also be keywords. `executor` runs the partitions,
        by default in threads; the results are the same with any, and other processes must see the store's folder.
        `cluster` takes that of a Dask scheduler.

        >>> found = demo.evaluate(["blend", "stg"], sweep={"beta": [0, 1]}, questions=200)
        >>> list(found)
        ['blend', 'stg:beta=0', 'stg:beta=1', 'popular', 'random']
        >>> found["blend"]["ndcg"] > found["random"]["ndcg"], found.difference("blend", "random").low > 0
        (True, True)
        """
        from graphrec.evaluation.protocol import Bench
        from graphrec.evaluation.running import evaluate, protocol_named

        protocol_type, listed, summary = protocol_named(protocol), names(methods), self.store.summary()
        start, end = None if since is None else parse_time(since), moment(until, summary)
        if start is not None and start >= end:
            raise OptionError("--since must be earlier than --until, which is by default just after the newest event.")
        if protocol_type.kind and kind not in (None, protocol_type.kind):
            raise OptionError(f"{protocol} ranks {protocol_type.kind}. Leave out --kind.")
        chosen = protocol_type.kind or chosen_kind(kind or _common_kind(listed, summary), summary, end)
        with (
            self.store.local() as local,
            nullcontext(executor) if executor else threads_or(cluster) as running,
            closing(protocol_type(Bench(local, chosen, start, end, running))) as opened,
        ):
            return evaluate(opened, listed, preset, {**(params or {}), **settings}, sweep or {})


def _common_kind(methods: tuple[str, ...], summary: Summary) -> str | None:
    """The first of the store's kinds that all the methods recommend."""
    real = [method_named(name) for text in methods if (name := text.partition(":")[0]) in METHODS]
    for method in real:
        if summary.kinds and summary.kinds.keys().isdisjoint(method.kinds):
            raise TooLittleDataError(
                f"{method.name} recommends {' and '.join(method.kinds)}, and this store has none. Choose another."
            )
    return next((kind for kind in summary.kinds if all(kind in method.kinds for method in real)), None)
