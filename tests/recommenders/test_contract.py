"""What every method does, on every store."""

from datetime import UTC, datetime

import pytest

from graphrec import NotFoundError, OptionError
from graphrec.records import Post
from graphrec.times import HOUR
from tests.recommenders.contract import RecommenderContract
from tests.worlds import NOON, START, post, two_circles, write

OWLS = "https://birds.example/owls"


def items(picks):
    return [pick.item for pick in picks]


class TestBlend(RecommenderContract):
    method = "blend"

    def test_a_user_with_no_history_gets_a_full_list_marked_as_popular(self, graph):
        graph.add([*two_circles(OWLS), post("late", "gus", 20, "https://late.example")])
        picks = graph.recommend("gus", NOON, top=5, explain=True)
        assert len(picks) == 5
        assert all(pick.popular and [reason.walk for reason in pick.reasons] == ["popular"] for pick in picks)
        assert not graph.recommend("ana", NOON)[0].popular

    def test_one_viral_link_does_not_shorten_the_list(self, graph):
        viral = [post(f"v{n}", f"fan{n}", 11, "https://viral.example") for n in range(1200)]
        graph.add([*two_circles(OWLS), *viral, post("late", "gus", 20, "hello")])
        picks = graph.recommend("gus", NOON, top=6)
        assert len(set(items(picks))) == 6
        assert [pick.score for pick in picks] == sorted((pick.score for pick in picks), reverse=True)

    def test_a_mention_means_whoever_last_used_the_handle(self, graph):
        graph.add(
            [
                post(1, "u1", 1, "https://first.example", handle="owl"),
                post(2, "u3", 2, "hello @Owl"),
                post(3, "u2", 5, "https://second.example", handle="OWL"),
            ]
        )
        for hour, attended in ((4, "https://first.example"), (6, "https://second.example")):
            picks = graph.recommend("u3", f"2024-03-02T{hour:02}:00", explain=True)
            assert [pick.item for pick in picks for reason in pick.reasons if reason.walk == "attention"] == [attended]

    def test_a_walk_can_be_left_out(self, graph):
        graph.add(two_circles(OWLS))
        walks = [
            {each.walk for each in graph.recommend("ana", NOON, explain=True, params=params)[0].reasons}
            for params in ({}, {"peers": 0})
        ]
        assert walks[0] - walks[1] == {"peers"}

    def test_a_reason_names_real_users(self, graph):
        graph.add(two_circles(OWLS))
        [peers] = [each for each in graph.recommend("ana", NOON, explain=True)[0].reasons if each.walk == "peers"]
        assert peers.text == "shared 2 hours ago by @cleo and @ben, who share what you share"


class TestHashtag(RecommenderContract):
    method = "hashtag"


class TestSessionGraph(RecommenderContract):
    method = "stg"


class TestPopular(RecommenderContract):
    method = "popular"

    def test_finds_the_planted_link(self, ask):
        assert items(ask()) == ["https://bread.example/spelt", "https://bread.example/rye", OWLS]
        assert ask(params={"half_life": "1m"}, time="2024-03-02T09:14")[0].item == OWLS


def test_a_repost_is_never_recommended_but_its_original_is(graph):
    graph.add(
        [
            post(1, "ben", 1, OWLS),
            post(2, "cleo", 2, repost_of="1"),
            post(3, "dev", 3, repost_of="2"),
            post(4, "ana", 4, "hi"),
        ]
    )
    picks = graph.recommend("ana", NOON, kind="posts")
    assert items(picks) == ["1"]
    assert graph.describe(picks)[0].shared_by == ["@dev", "@cleo", "@ben"]


def test_a_post_known_only_from_a_quote_is_not_recommended_until_it_is_shared(graph):
    quoted = Post("quoted", "", START, "owls and wrens", handle="far", via="quote")
    write(graph, [Post("quote", "ben", START, "yes", quote_of="quoted"), quoted, Post("mine", "ana", START, "owls")])
    write(graph, [Post("repost", "cleo", START + HOUR, repost_of="quoted")])
    assert items(graph.recommend("ana", "2024-03-01T00:30", kind="posts")) == ["quote"]
    assert "quoted" in items(graph.recommend("ana", NOON, kind="posts"))


def test_a_link_is_shown_as_its_earliest_share_spells_it(graph):
    graph.add([post(2, "cleo", 2, "http://birds.example/owls"), post(3, "ana", 3, "hi")])
    graph.add([post(1, "ben", 1, "https://www.birds.example/owls/?utm_source=feed")])
    assert items(graph.recommend("ana", NOON)) == ["https://www.birds.example/owls/"]


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"hashtags": "#Bread"}, {"rye", "spelt"}),
        ({"hashtags": ["bread", "birds"], "authors": "@Ben"}, {"owls"}),
        ({"hosts": "www.bread.example"}, {"rye", "spelt"}),
        ({"max_age": "2h49m"}, {"owls"}),
        ({"exclude": ["birds.example/owls/", "https://bread.example/rye?utm_source=x"]}, {"spelt"}),
        ({"candidates": ["bread.example/rye", "birds.example/wren", "never.example"]}, {"rye"}),
        ({"candidates": []}, set()),
        ({"hashtags": "never"}, set()),
    ],
)
def test_filters(graph, filters, expected):
    graph.add(two_circles(OWLS))
    assert {item.rpartition("/")[2] for item in items(graph.recommend("ana", NOON, **filters))} == expected


def test_posts_are_filtered_by_author_and_by_the_hosts_of_their_links(graph):
    graph.add(two_circles(OWLS))
    assert set(items(graph.recommend("ana", NOON, kind="posts", authors="eve"))) == {"c7", "c10"}
    assert set(items(graph.recommend("ana", NOON, kind="posts", authors=["eve", "ben"], hosts="birds.example"))) == {
        "c1",
        "c4",
        "c12",
    }


def test_similar_items_come_from_the_same_circle(graph):
    graph.add(two_circles(OWLS))
    assert items(graph.similar("bread.example/rye")) == ["https://bread.example/spelt"]
    assert set(items(graph.similar("c6", top=5))) == {"c7", "c8", "c9", "c10", "c11"}
    with pytest.raises(NotFoundError, match="nobody"):
        graph.similar("https://never.example")


def test_every_spelling_of_a_time_is_the_same_moment(graph):
    graph.add(two_circles(OWLS))
    spellings = [
        "2024-03-02T12:00",
        "2024-03-02T14:00+02:00",
        1709380800,
        "1709380800",
        datetime(2024, 3, 2, 12, tzinfo=UTC),
    ]
    assert all(graph.recommend("ana", time) == graph.recommend("ana", NOON) for time in spellings)


def test_the_default_time_is_just_after_the_newest_event(graph):
    graph.add(two_circles(OWLS))
    assert graph.recommend("ana") == graph.recommend("ana", "2024-03-02T09:13:01")


def test_an_unknown_name_suggests_close_ones(graph):
    graph.add(two_circles(OWLS))
    with pytest.raises(NotFoundError, match="Did you mean cleo"):
        graph.recommend("Cloe", NOON)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "stg", "params": {"betta": 1}}, "no parameter 'betta'. It has .*beta"),
        ({"method": "stg", "params": {"beta": "2"}}, "beta cannot be '2'"),
        ({"method": "stg", "params": {"beta": float("nan")}}, "beta cannot be nan"),
        ({"method": "stg", "params": {"window": "0s"}}, "longer than 0"),
        ({"method": "hashtag", "params": {"measure": "cos"}}, "choose from cosine, dice"),
        ({"method": "hashtag", "params": {"user_weight": 0, "hashtag_weight": 0}}, "both be 0"),
        ({"method": "magic"}, "Choose from blend"),
        ({"preset": "best"}, "no preset"),
        ({"kind": "films"}, "Choose from links"),
        ({"top": 0}, "top must"),
        ({"horizon": "soon"}, "not a duration"),
    ],
)
def test_a_bad_option_is_named(new_embedded_graph, options, message):
    graph = new_embedded_graph()
    graph.add(two_circles(OWLS))
    with pytest.raises(OptionError, match=message):
        graph.recommend("ana", NOON, **options)
