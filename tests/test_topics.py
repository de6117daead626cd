import json
import subprocess
import sys

import pytest

import graphrec
from graphrec.errors import NotFoundError, OptionError
from tests.recommenders.test_text import BIRDS, BREAD, birds_and_bread
from tests.worlds import post


def ten_days():
    """Owls every day, and a comet on the last."""
    usual = [post(f"owl{day}-{n}", "ana", f"2024-03-{day:02}T09:00", "owl") for day in range(1, 11) for n in range(10)]
    burst = [post(f"comet{n}", "ben", "2024-03-10T09:00", "comet #sky" if n < 11 else "comet") for n in range(12)]
    return usual + burst


@pytest.mark.parametrize("topic_model", ["lda", "plsi", "lsi"])
def test_planted_topics_are_listed_by_a_users_interest(graph, topic_model):
    graph.add(birds_and_bread())
    graph.train("topic-stg", params={"topics": 2, "topic_model": topic_model})
    first, second = graph.topics(user="dev", words=5)
    assert (set(first.words), set(second.words)) == (set(BREAD), set(BIRDS))
    assert (first.share, first.interest) == pytest.approx((0.5, 1), abs=0.01)


def test_topics_are_nodes_from_their_models_cutoff_on(graph):
    graph.add(birds_and_bread())
    graph.train("topic-stg", until="2024-03-02", params={"topics": 2})
    assert (graph.stats()["nodes"]["Topic"], graph.stats()["edges"]["ABOUT"]) == (2, 36)
    about = [edge for edge in graph.to_networkx("2024-03-02T02:00").edges(data=True) if edge[2]["type"] == "ABOUT"]
    assert len(about) == 24
    assert {data["weight"] for *_, data in about} == {1}
    assert "Topic:0" not in graph.to_networkx("2024-03-01T23:00")


def test_trending_words_and_a_users_interest(graph):
    graph.add(ten_days())
    trends = graph.trending()
    assert [(trend.day, trend.word, trend.count) for trend in trends] == [
        ("2024-03-10", "comet", 12),
        ("2024-03-10", "#sky", 11),
    ]
    assert (trends[0].mean, trends[0].sigmas) == pytest.approx((1.2, 3))
    assert graph.trending(day="2024-03-10T05:00", top=1) == trends[:1]
    assert graph.trending(day="2024-03-09") == graph.trending("2024-03-10T09:00") == []
    assert graph.trending(user="ben")[0].interest > 0.5 > graph.trending(user="ana")[0].interest
    graph.forget(posts=["comet0", "comet1"])
    assert [(trend.word, trend.count) for trend in graph.trending()] == [("comet", 10)]


def test_bad_questions(graph):
    graph.add(ten_days())
    with pytest.raises(NotFoundError):
        graph.trending(user="nobody")
    with pytest.raises(OptionError, match="does not go by text"):
        graph.score_texts("ana", ["owl"], method="blend")
    with pytest.raises(OptionError, match="sigmas"):
        graph.trending(sigmas=float("nan"))


def test_the_commands(tmp_path):
    with graphrec.open(store := tmp_path / "store") as graph:
        graph.add(ten_days())
    (tmp_path / "words.txt").write_text("owl\ncomet\n")

    def run(*words):
        command = [sys.executable, "-m", "graphrec", *words, "--store", store, "--format", "json"]
        return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)

    filtered = "--set", "dictionary_only=true", "--dictionary", tmp_path / "words.txt"
    assert run("train", "--method", "topic-stg", "--set", "topics=2", *filtered)[0]["examples"] == 101
    assert run("topics", "--words", "1")[0]["words"] == ["owl"]
    assert [trend["word"] for trend in run("trending", "--day", "2024-03-10")] == ["comet", "#sky"]
    assert run("anchors") == [{"user": "@ana", "coverage": 1, "words": ["owl"]}]
    assert run("score", "comet", "owl", "--user", "ana", "--method", "tfidf")[0] == {
        "rank": 1,
        "score": 1,
        "text": "owl",
    }
