import numpy as np
import pytest

from graphrec.records import Post
from graphrec.synthetic import generate
from graphrec.text.counts import count_words
from graphrec.text.signals import Anchors, anchor_words, trending


def trends(posts, **options):
    days, texts = zip(*posts, strict=True)
    return trending(count_words(texts), np.array(days), **options)


def test_nine_zeros_and_a_ten_just_trend(caplog):
    posts = [(100, "cat"), (109, "owl " * 10 + "bat " * 9 + "elk " * 20)]
    assert trends(posts) == [(109, "elk", 20, 2, pytest.approx(3)), (109, "owl", 10, 1, pytest.approx(3))]
    assert not caplog.text


def test_nine_days_are_too_few(caplog):
    assert trends([(1, "cat"), (9, "owl " * 10)]) == []
    assert "9 of the 10 days" in caplog.text


def test_a_steady_word_never_trends():
    assert trends([(day, text) for day in range(11) for text in ("owl " * 10, "", "")], sigmas=0, normalise=True) == []


def test_a_busy_day_is_no_trend_if_normalised():
    posts = [(day, "owl") for day in range(12)] + [(5, "owl")] * 30
    assert [trend.word for trend in trends(posts)] == ["owl"]
    assert trends(posts, normalise=True) == []


def test_planted_bursts_trend():
    posts = [post for batch in generate(5000) for post in batch if isinstance(post, Post)]
    bursts = {f"#{tag}" for post in posts for tag in post.hashtags if tag.endswith("fair")}
    found = {trend.word for trend in trends([(post.time // 86_400_000_000, post.text) for post in posts])}
    assert len(bursts) > 3
    assert bursts <= found


def test_anchors_are_one_users_own_on_several_days():
    posts = [(4, 1, "@gran owl bat"), (4, 2, "@gran owl bat"), (4, 3, "@gran owl"), (4, 2, "bat"), (2, 1, "owl")]
    users, days, texts = zip(*posts, strict=True)
    given = count_words(texts), np.array(users), np.array(days)
    assert anchor_words(*given) == {4: Anchors(["@gran"], 0.75)}
    assert anchor_words(*given, anchor_days=2) == {4: Anchors(["@gran", "bat"], 1.0)}


def test_no_text_has_no_anchors():
    assert anchor_words(count_words([""]), np.array([0]), np.array([0])) == {}
