import numpy as np
import pytest
from scipy.sparse import csr_array

from graphrec.errors import TooLittleDataError
from graphrec.recommenders.svd import SvdParams, factorise
from tests.recommenders.contract import OWLS
from tests.worlds import NOON, post, two_circles


def test_finds_the_planted_link_from_what_came_before(graph):
    def ask():
        return graph.recommend("ana", NOON, method="svd", params={"factors": 1}, explain=True)

    graph.add(two_circles(hidden=OWLS))
    before = ask()
    assert before[0].item == OWLS
    assert [sum(reason.score for reason in pick.reasons) for pick in before] == pytest.approx([p.score for p in before])
    assert any("https://birds.example/wren" in reason.text for reason in before[0].reasons)
    graph.add([post("later", "ben", 13, "https://birds.example/bats"), post("mine", "ana", 12, OWLS)])
    assert ask() == before


@pytest.mark.parametrize("solver", ["exact", "gradient"])
@pytest.mark.parametrize(("shape", "factors"), [((40, 25), 3), ((25, 40), 1), ((4, 6), 9)])
def test_both_solvers_give_the_truncated_svd(solver, shape, factors):
    cells = np.random.default_rng(0).random(shape) < 0.3
    left, values, right = np.linalg.svd(cells - cells.mean(), full_matrices=False)
    mean, items, users = factorise(csr_array(cells), SvdParams(factors=factors, solver=solver))
    assert mean == pytest.approx(cells.mean())
    assert items @ users.T == pytest.approx(left[:, :factors] * values[:factors] @ right[:factors], abs=1e-6)


def test_a_new_user_is_folded_in_and_a_deleted_item_is_gone(graph):
    graph.add(two_circles(hidden=OWLS))
    graph.train("svd", until="2024-03-02T10:00", params={"factors": 1})
    graph.add([post("new", "gus", 11, "https://birds.example/wren https://birds.example/swift")])
    assert graph.recommend("gus", NOON, method="svd")[0].item == OWLS
    graph.expire("2024-03-02T10:00")
    assert graph.recommend("gus", NOON, method="svd") == []


def test_the_active_filter_can_leave_nothing(graph):
    graph.add(two_circles(hidden=OWLS))
    with pytest.raises(TooLittleDataError, match="active_user"):
        graph.recommend("ana", method="svd", params={"active_url": 3})
