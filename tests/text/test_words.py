import itertools
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphrec.text.words import LONGEST_WORD, tokenise


def words_by_text(texts):
    tokens = tokenise(texts)
    found = [[] for _ in texts]
    for text, word in zip(tokens.text, tokens.word, strict=True):
        found[text].append(tokens.vocabulary[word])
    return found


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The owls, and THE Owls!", "owls owls"),
        ("Straße ＢＯＯＫＳ ﬁsh", "strasse books fish"),
        ("cafe\u0301 caf\u00e9", "café café"),
        ("Ana's dog doesn’t like l'école", "ana dog like école"),
        ("covid19 2020 19th snake_case", "covid19 snake case"),
        ("#Vote2020 #2020 #the #a_b ＃Owls # @", "#vote2020 #the #a_b #owls"),
        ("@Ana_B. @ben.example.org: @cleo@example.net @x", "@ana_b @ben.example.org @cleo@example.net @x"),
        ("write ana@example.org page#part", "write ana example org page part"),
        ("see https://example.org/owls#bats?x=@ana then HTTP://EXAMPLE.ORG/A\u00a0rest", "see rest"),
        ("readhttps://example.org/owls #taghttp://example.org @ana.https://example.org", "read #tag @ana"),
        ("https http:/ httpd://owls", "https http httpd owls"),
        ("owls❤️bats 1️⃣first", "owls bats first"),
        ("Привет, МИР да", "привет мир"),
        ("हिन्दी घर", "हिन्दी घर"),
        ("서울 날씨 비", "서울 날씨"),
        ("東京都に住む", "東京 京都 都に に住 住む"),
        ("猫、の。iPhone発売", "猫 iphone 発売"),
        ("ﾃﾞｰﾀ データ", "デー ータ デー ータ"),
        ("กินข้าว", "กิน นข้ ข้า าว"),
        ("#東京都 @ana様へ", "#東京都 @ana 様へ"),
        ("owls\0bats\ud83dcats", "owls bats cats"),
        (f"{'a' * LONGEST_WORD} {'b' * (LONGEST_WORD + 1)}", "a" * LONGEST_WORD),
    ],
)
def test_rules(text, expected):
    assert words_by_text([text]) == [expected.split()]


def test_no_text():
    assert words_by_text([]) == []
    assert words_by_text(["", "the", "owls", ""]) == [[], [], ["owls"], []]


def test_words_keep_their_numbers_as_the_table_grows():
    words = ["q" + "".join(letters) for letters in itertools.product(string.ascii_lowercase[:10], repeat=4)]
    tokens = tokenise(words * 2)
    assert tokens.text.tolist() == list(range(2 * len(words)))
    assert tokens.vocabulary == words
    assert tokens.word.tolist() == 2 * list(range(len(words)))


PIECES = ["owl", "Owl", "http", "s", "://", "#", "@", ".", " ", "7", "_", "東", "京", "ก", "\u0301", "\u200d", "é"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.lists(st.sampled_from(PIECES) | st.characters(), max_size=12).map("".join), max_size=5))
def test_a_text_does_not_depend_on_the_others(texts):
    together = words_by_text(texts)
    assert together == [words_by_text([text])[0] for text in texts]
    assert sorted(tokenise(texts).vocabulary) == sorted({word for words in together for word in words})
