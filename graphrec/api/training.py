"""Fitting models and keeping them."""

from collections.abc import Mapping
from datetime import timedelta

from graphrec.api.choosing import Choice
from graphrec.api.handle import Duration, Handle, Time, chosen_kind, moment
from graphrec.errors import TooLittleDataError
from graphrec.progress import log
from graphrec.recommenders import method_named, only_kind
from graphrec.recommenders.base import DEFAULT_PRESET
from graphrec.stores.models import Model


class Training(Handle):
    def train(
        self,
        method: str = "blend",
        *,
        kind: str | None = None,
        until: Time | None = None,
        horizon: Duration = "1s",
        preset: str = DEFAULT_PRESET,
        params: Mapping[str, object] | None = None,
    ) -> list[Model]:
        """Fits and stores a model for `kind`, or for each in the store, from what came before `until`.

        Queries from `until` on use it. A kind with too little to learn from is passed over with a notice.

        >>> [model.key.kind for model in demo.train(until="2024-03-15")]
        ['links', 'posts']
        """
        summary = self.store.summary()
        cutoff, first = moment(until, summary), chosen_kind(kind or only_kind(method), summary, 0)
        kinds = [] if kind else [each for each in summary.kinds if each in method_named(method).kinds]
        choices = [Choice(summary.models, method, each, preset, horizon, params or {}) for each in kinds or [first]]
        if not method_named(method).learns:
            log.info(f"{method} has nothing to learn: it is ready to use.")
            return []
        models = []
        with self.store.local() as local:
            for choice in choices:
                try:
                    models.append(choice.method.fit(local, choice.key(cutoff), choice.params))
                except TooLittleDataError as error:
                    log.warning(f"No model for {choice.kind}: {error}")
                    continue
                models[-1].settings["params"] = {name: _as_text(value) for name, value in (params or {}).items()}
                self.store.save_model(models[-1])
        return models


def _as_text(value: object) -> str:
    """As `--set` takes it, so that the model can be fitted anew."""
    if isinstance(value, Mapping):
        return ",".join(f"{name}:{_as_text(each)}" for name, each in value.items())
    return str(value.total_seconds() if isinstance(value, timedelta) else value)
