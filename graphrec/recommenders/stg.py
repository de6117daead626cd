"""`stg`: the session-based temporal graph (Chatterjee, Javed and Prakash; weights from Xiang et al., 2010)."""

from typing import Annotated, Literal

from msgspec import Meta, field
from msgspec.structs import asdict

from graphrec.recommenders.base import Traversal
from graphrec.recommenders.params import Duration, DurationsByUser, Params, Share, Weight
from graphrec.stores.models import Model
from graphrec.times import DAY
from graphrec.walks.plans import SessionPlan
from graphrec.walks.relations import Kind

_ONE_DAY = Duration(DAY)


class SessionParams(Params, frozen=True):
    beta: Share = 0.5
    eta: Weight = 1.0
    rho: Annotated[float, Meta(ge=0, le=10)] = 1.0
    session_length: Duration = _ONE_DAY
    session_lengths: DurationsByUser = field(default_factory=DurationsByUser)
    empty_session: Literal["latest", "user"] = "latest"
    window: Duration | None = None


class SessionGraph(Traversal[SessionParams]):
    name = "stg"
    params_type = SessionParams

    def __init__(self, kind: Kind, preset: str, params: SessionParams, model: Model | None) -> None:
        super().__init__(kind, preset, params, model)
        self.plan = SessionPlan(kind, **{name: value for name, value in asdict(params).items() if name != "threshold"})
        self.sentences = {
            "history": "shared {when} by {via}, who also shared your {first}",
            "session": "shared {when} by {via}, who also shared {first} of your latest session",
        }
