import pytest

from graphrec import NotFoundError
from tests.worlds import NOON, post, two_circles

OWLS = "https://birds.example/owls"


class RecommenderContract:
    """Inherited by each method that recommends links."""

    method: str

    @pytest.fixture
    def ask(self, graph):
        graph.add(two_circles(hidden=OWLS))
        return lambda user="ana", time=NOON, **options: graph.recommend(user, time, method=self.method, **options)

    def test_finds_the_planted_link(self, ask):
        assert ask()[0].item == OWLS

    def test_leaves_out_what_the_user_has_shared(self, ask):
        assert not {pick.item for pick in ask()} & {"https://birds.example/wren", "https://birds.example/swift"}
        assert not {pick.item for pick in ask(kind="posts")} & {"c0", "c3"}

    def test_a_post_counts_only_after_its_time(self, ask):
        assert OWLS not in [pick.item for pick in ask(time="2024-03-02T09:12:00")]
        assert OWLS in [pick.item for pick in ask(time="2024-03-02T09:12:00.000001")]

    def test_later_posts_change_nothing(self, graph, ask):
        before = ask(explain=True)
        graph.add([post("later", "ben", 13, "https://birds.example/bats #birds"), post("mine", "ana", 12, OWLS)])
        assert ask(explain=True) == before

    def test_reasons_add_up_and_come_only_when_asked_for(self, ask):
        assert not ask()[0].reasons
        for pick in ask(explain=True):
            assert sum(reason.score for reason in pick.reasons) == pytest.approx(pick.score)

    def test_pages_join_up(self, ask):
        assert [*ask(kind="posts", top=2), *ask(kind="posts", top=3, offset=2)] == ask(kind="posts", top=5)

    def test_recommends_plain_items(self, graph):
        rows = [("ana", "007"), ("ben", "007"), ("ben", "7")]
        graph.add([{"user": user, "item": item, "time": 1_700_000_000 + n} for n, (user, item) in enumerate(rows)])
        assert [pick.item for pick in graph.recommend("ana", method=self.method)] == ["7"]

    def test_an_unknown_user_is_an_error_but_not_in_a_batch(self, graph, ask):
        with pytest.raises(NotFoundError):
            ask("nobody")
        known, unknown = graph.recommend_batch([("ANA", NOON), ("nobody", NOON)], method=self.method)
        assert (known, known.known) == (ask(), True)
        assert (len(unknown), unknown.known) == (5, False)
        assert all(pick.popular for pick in unknown)
