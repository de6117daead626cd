"""Methods that cannot do without a model, and the parameters that go into fitting it."""

from collections.abc import Mapping
from typing import Any, ClassVar, TypeVar

from msgspec.structs import replace

from graphrec.recommenders.base import Recommender
from graphrec.recommenders.params import Duration, Params
from graphrec.stores.models import Model
from graphrec.walks.relations import Kind


class FittedParams(Params, frozen=True, dict=True):
    window: Duration | None = None


F = TypeVar("F", bound=FittedParams)


class Fitted(Recommender[F]):
    """A fitting parameter that a query does not name is the model's: what was trained is what gets used."""

    learns = needs_model = True
    fitting: ClassVar[tuple[str, ...]]
    """The parameters that bear on the model. It keeps them in `settings["fit"]`."""

    def __init__(self, kind: Kind, preset: str, params: F, model: Model | None) -> None:
        assert model is not None
        super().__init__(kind, preset, replace(params, **model.settings["fit"]), model)

    @classmethod
    def parse(cls, kind: Kind, preset: str, values: Mapping[str, object]) -> F:
        params = super().parse(kind, preset, values)
        vars(params)["named"] = set(values)
        return params

    @classmethod
    def fit_settings(cls, params: F) -> dict[str, Any]:
        values = {name: getattr(params, name) for name in cls.fitting}
        return {name: int(value) if isinstance(value, Duration) else value for name, value in values.items()}

    @classmethod
    def can_use(cls, model: Model, params: F) -> bool:
        named = vars(params).get("named", cls.fitting)
        return all(model.settings["fit"][name] == getattr(params, name) for name in cls.fitting if name in named)
