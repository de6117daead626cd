"""`hashtag`: item similarity over users and hashtags (Yazdanfar, 2013)."""

from typing import ClassVar, Literal

from msgspec.structs import asdict

from graphrec.recommenders.base import Traversal
from graphrec.recommenders.params import Count, Duration, Params, Size, Weight
from graphrec.recommenders.reasons import filled
from graphrec.stores.models import Model
from graphrec.walks.plans import HashtagPlan, Path
from graphrec.walks.relations import Kind


class HashtagParams(Params, frozen=True):
    measure: Literal["cosine", "jaccard", "dice", "euclidean"] = "cosine"
    combine: Literal["wms", "maxs"] = "wms"
    aggregate: Literal["mean", "max"] = "mean"
    user_weight: Weight = 0.9
    hashtag_weight: Weight = 0.1
    top_n: Size = 10
    neighbours: Literal["history", "global"] = "history"
    empty_match: bool = False
    window: Duration | None = None
    active_user: Count = 0
    active_url: Count = 0

    def __post_init__(self) -> None:
        if not self.user_weight + self.hashtag_weight:
            raise ValueError("user_weight and hashtag_weight cannot both be 0")


class Hashtag(Traversal[HashtagParams]):
    name = "hashtag"
    params_type = HashtagParams
    presets: ClassVar = {"paper": {"user_weight": 0.5, "hashtag_weight": 0.5}}

    def __init__(self, kind: Kind, preset: str, params: HashtagParams, model: Model | None) -> None:
        super().__init__(kind, preset, params, model)
        self.plan = HashtagPlan(kind, **{name: value for name, value in asdict(params).items() if name != "threshold"})

    def sentence(self, walk: str, paths: list[Path], time: int) -> str:
        """A path is an item of the user's and, unless only Euclidean distance links the two, a node that both have."""
        if linked := [path for path in paths if len(path.nodes) == 2]:
            return filled(
                "shared {} {{via}}, like your {{first}}".format("by" if walk == "users" else "with"), linked, time
            )
        return filled(f"has about as few {walk} as your {{first}}", paths, time)
