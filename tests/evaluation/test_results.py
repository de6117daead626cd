"""Intervals and advice, on outcomes whose truth is known."""

import numpy as np
import pytest

from graphrec.evaluation.advice import next_commands
from graphrec.evaluation.protocol import Entry, Outcome
from graphrec.evaluation.replay import Replay, ReplaySettings
from graphrec.evaluation.results import Evaluation
from graphrec.evaluation.tables import account

USERS = 400


def evaluation(users=None, history=None, latency=None, **scores):
    count = len(next(iter(scores.values())))
    users, history = users or [f"u{n}" for n in range(count)], np.zeros(count) if history is None else history
    runs = [
        (
            Entry(name, name, name, "default", {}, ReplaySettings(), {}, name in Replay.controls),
            Outcome(users, history, {"ndcg": values}, figures={"latency_ms": (latency or {}).get(name, 1)}),
        )
        for name, values in scores.items()
    ]
    return Evaluation(Replay, "links", runs)


def noise(seed, count=USERS):
    return np.random.default_rng(seed).random(count)


def test_an_interval_is_as_wide_as_theory_says():
    _, low, high = evaluation(blend=noise(0))["blend"].estimates["ndcg"]
    assert high - low == pytest.approx(2 * 1.96 * noise(0).std() / USERS**0.5, rel=0.1)


def test_asking_each_user_the_same_again_adds_no_certainty():
    once = evaluation(blend=noise(0))
    often = evaluation([f"u{n}" for n in range(USERS)] * 9, blend=np.tile(noise(0), 9))
    assert often["blend"].estimates["ndcg"] == pytest.approx(once["blend"].estimates["ndcg"])


def test_differences_are_paired_by_user():
    assert evaluation(blend=noise(0) + 0.001, stg=noise(0)).difference("blend", "stg") == pytest.approx([0.001] * 3)


def test_a_clear_winner_is_advised_even_if_it_is_the_control():
    found = evaluation(stg=noise(0) / 2, popular=noise(1), random=np.zeros(USERS))
    assert account(found).advice[0].startswith("Use popular")
    assert account(found).advice[1].startswith("It beats stg by 0.2")
    assert next_commands(found) == [["recommend", "--method", "popular", "--kind", "links", "--user", "USER"]]


def test_a_lead_within_the_noise_is_not_called_a_win():
    found = evaluation(blend=noise(0) + 0.001, stg=noise(0)[::-1], random=np.zeros(USERS), latency={"blend": 5})
    assert account(found).advice[2:] == ["It is not clearly better than stg.", "stg answers 5 times as fast."]


def test_a_method_that_wins_only_for_new_users_is_named():
    history = np.arange(USERS) // 100 * 10
    found = evaluation(history=history, blend=noise(0) * (history > 0), popular=noise(1) / 4)
    assert account(found).advice[-1] == "For users with 0 earlier shares, popular does better."
    assert {band: scores.users for band, scores in found["blend"].by_history.items()} == {
        "0": 100,
        "5-19": 100,
        "20-99": 200,
    }


@pytest.mark.parametrize(
    ("scores", "said"),
    [
        ({"blend": noise(0), "random": noise(0)[::-1]}, "No method is clearly better than chance"),
        ({"blend": np.ones(3), "random": np.zeros(3)}, "Too few users"),
    ],
)
def test_nothing_is_advised_without_evidence(scores, said):
    found = evaluation(**scores)
    assert account(found).advice[0].startswith(said)
    assert not next_commands(found)
