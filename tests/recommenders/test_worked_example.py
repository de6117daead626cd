import json

import pytest

from tests.worlds import WORKED_EXAMPLE

CASES = [
    case
    for case in json.loads((WORKED_EXAMPLE / "expected.json").read_text())["cases"]
    if case["method"] in ("hashtag", "stg")
]


def test_every_case_of_the_worked_example(graph):
    graph.load(WORKED_EXAMPLE / "posts.csv")
    assert len(CASES) == 32
    for case in CASES:
        picks = graph.recommend(
            case["user"], case["time"], method=case["method"], preset="paper", params=case["params"]
        )
        assert [pick.item for pick in picks] == case["ranking"], case
        assert [pick.score for pick in picks] == pytest.approx(
            [case["scores"][item] for item in case["ranking"]], abs=1e-9
        )
