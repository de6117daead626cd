"""The parameters that `stg` and `topic-stg` have in common: their sessions and their social edges."""

from typing import Literal

from msgspec import field

from graphrec.recommenders.params import Duration, DurationsByUser, Params, Share, Weight
from graphrec.times import DAY
from graphrec.walks.plans import Social

_ONE_DAY = Duration(DAY)


class SourceParams(Params, frozen=True):
    beta: Share = 0.5
    session_length: Duration = _ONE_DAY
    session_lengths: DurationsByUser = field(default_factory=DurationsByUser)
    empty_session: Literal["latest", "user"] = "latest"
    social_weight: Share = 0.0
    follow_weight: Weight = 1.0
    repost_weight: Weight = 1.0
    mention_weight: Weight = 1.0
    hashtag_weight: Weight = 1.0


def social_of(params: SourceParams) -> Social | None:
    weights = params.follow_weight, params.repost_weight, params.mention_weight, params.hashtag_weight
    return Social(params.social_weight, *weights) if params.social_weight else None
