import numpy as np
import pytest

from graphrec.errors import TooLittleDataError
from graphrec.text.counts import count_words, filter_posts, in_dictionary, select_features


def test_count_limits_include_their_ends():
    counts = count_words(["owl bat cat dog", "bat cat dog", "cat dog dog"]).frequent(2, 3)
    assert counts.words == ["bat", "cat"]
    assert counts.matrix.toarray().tolist() == [[1, 1], [1, 1], [0, 1]]


def test_words_of_other_posts_leave_the_vocabulary():
    assert count_words(["owl", "bat"]).of_posts(np.array([True, False])).frequent(0).words == ["owl"]


@pytest.mark.parametrize("texts", [[], ["", "the", "https://example.org"]])
def test_no_text(texts):
    with pytest.raises(TooLittleDataError, match="posts that have text"):
        count_words(texts).frequent()


def test_too_few_posts():
    with pytest.raises(TooLittleDataError, match=r"10 times or more in 2 posts.*min_count=1"):
        count_words(["owl bat", "owl"]).frequent()


def test_dictionary():
    words = ["#owl", "@owl", "owl", "owl2", "zzz", "हिन्दी"]
    assert in_dictionary(words).tolist() == [False, False, True, False, True, True]
    assert in_dictionary(words, {"OWL"}).tolist() == [False, False, True, False, False, False]


def test_post_filters():
    counts = count_words(["owl bat zzz", "owl zzz", "owl", ""])
    assert filter_posts(counts).all()
    assert filter_posts(counts, known=in_dictionary(counts.words, ["owl", "bat"])).tolist() == [1, 0, 1, 0]
    languages, has_link = ["en-GB", "de", "EN", ""], np.array([False, False, True, False])
    assert filter_posts(counts, languages=languages, has_link=has_link).tolist() == [1, 0, 0, 1]


def test_features_are_words_of_posts_rich_in_uncommon_words():
    counts = count_words(["owl bat rare", "owl bat", "cat #tag", "cat #tag", "cat cat owl"])
    # Posts weigh 4/3, 5/6, 1/4, 1/4 and 5/6; so bat scores 13/12, owl 1, cat 4/9 and #tag 1/4.
    assert [counts.words[word] for word in select_features(counts, t1=2, t2=1)] == ["bat", "owl", "cat", "#tag"]
    assert [counts.words[word] for word in select_features(counts, t1=2, t2=2, features=1)] == ["owl"]
    assert [counts.words[word] for word in select_features(counts, t2=1, dictionary=["cat"])][:2] == ["cat", "#tag"]
