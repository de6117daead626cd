"""The walks of `blend`, `popular` and `similar`."""

from functools import cache

from graphrec.times import DAY, HOUR
from graphrec.walks import relations as rel
from graphrec.walks.relations import Kind
from graphrec.walks.steps import HALF_LIVES, Curve, Step, Walk

BUILT_IN_CURVE: Curve = tuple(zip(HALF_LIVES, (2, 0.4, 0.2, 0.005, 0.002), strict=True))
SHORTLIST = {False: 50, True: 20}


def popular_walk(kind: Kind, cap: int, weight: float = 1.0) -> Walk:
    return Walk(
        "popular", (Step(rel.SHARED[kind].forward.pooled, cap),), weight, "shared by others lately, last {when}"
    )


@cache
def blend_walks(kind: Kind, fast: bool = False) -> tuple[Walk, ...]:
    shares, sharers = rel.SHARED[kind].forward.first, rel.SHARED[kind].backward.first
    my_shares = Step(shares, cap=100, half_life=30 * DAY, keep=100)
    their_shares = Step(shares, cap=30, damping=0.3)
    walks = (
        Walk(
            "peers",
            (my_shares, Step(sharers, cap=50, damping=1, keep=100), their_shares),
            1,
            "shared {when} by {via}, who share{s} what you share",
        ),
        Walk(
            "session",
            (Step(shares, cap=10, half_life=HOUR, keep=10), Step(sharers, cap=50, damping=1, keep=50), their_shares),
            0.15,
            "shared {when} by {via}, who shared what you shared last",
        ),
        Walk(
            "leaders",
            (my_shares, Step(sharers, cap=20, half_life=HOUR, damping=0.5, keep=50, before_me=True), their_shares),
            0.5,
            "shared {when} by {via}, who share{s} things before you do",
        ),
        popular_walk(kind, cap=1000, weight=0.0007),
    )
    if kind == "items":
        return walks
    my_tags = Step(rel.USED_TAG.forward, cap=100, half_life=7 * DAY, keep=30)
    source = rel.HOSTED_BY if kind == "links" else rel.WRITTEN_BY
    my_posts = Step(rel.SHARED["posts"].forward.first, cap=25, half_life=2 * DAY, keep=25)
    return (
        *walks,
        Walk(
            "attention",
            (Step(rel.ATTENDS.forward, cap=200, half_life=30 * DAY, keep=50, to_accounts=True), their_shares),
            1,
            "shared {when} by {via}, whom you mention or repost",
        ),
        Walk(
            "fans",
            (Step(rel.ATTENDS.backward, cap=200, half_life=30 * DAY, keep=50), their_shares),
            0.3,
            "shared {when} by {via}, who mention{s} or repost{s} you",
        ),
        Walk(
            "follows",
            (Step(rel.FOLLOWS.forward, cap=200, keep=50, to_accounts=True), their_shares),
            0.5,
            "shared {when} by {via}, whom you follow",
        ),
        Walk(
            "mentions", (Step(rel.ADDRESSED_TO[kind].backward, cap=50),), 1.5, "from a post that mentioned you {when}"
        ),
        Walk(
            "tags",
            (my_tags, Step(rel.SHARED_WITH_TAG[kind].backward, cap=30, damping=0.5)),
            0.7,
            "shared {when} with {via}, which you use",
        ),
        Walk(
            "tag_peers",
            (my_tags, Step(rel.USED_TAG.backward, cap=50, damping=1, keep=50), their_shares),
            0.3,
            "shared {when} by {via}, who use{s} your hashtags",
        ),
        Walk(
            "source",
            (my_shares, Step(source.forward, cap=1, keep=30), Step(source.backward, cap=30, damping=0.5)),
            2,
            "posted {when}, from {via}, a source of what you share",
        ),
        Walk(
            "words",
            (
                my_posts,
                Step(rel.HAS_WORD["posts"].forward, cap=50, keep=150),
                Step(rel.HAS_WORD[kind].backward, cap=20, damping=0.7),
            ),
            1.5,
            "posted {when} with your words {via}",
        ),
    )


@cache
def similar_walks(kind: Kind) -> tuple[Walk, ...]:
    shares, sharers = rel.SHARED[kind].forward.first, rel.SHARED[kind].backward.first
    by_sharers = (Step(sharers, cap=200, keep=200), Step(shares, cap=200, damping=0.5))
    walks = (Walk("sharers", by_sharers, 1, "both shared by {via}"),)
    if kind == "items":
        return walks
    tags, words = rel.SHARED_WITH_TAG[kind], rel.HAS_WORD[kind]
    return (
        *walks,
        Walk(
            "tags",
            (Step(tags.forward, cap=200, keep=20), Step(tags.backward, cap=200, damping=0.5)),
            0.3,
            "both shared with {via}",
        ),
        Walk(
            "words",
            (Step(words.forward, cap=200, keep=50), Step(words.backward, cap=200, damping=0.5)),
            3,
            "both posted with the words {via}",
        ),
    )
