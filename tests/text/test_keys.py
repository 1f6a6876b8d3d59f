import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgrag.text.keys import key
from kgrag.text.tokens import tokenize


@pytest.mark.parametrize(
    "spellings",
    [
        ("Apple", "APPLE", " apple "),
        ("128GB", "128 GB", "128 gb", "128 Gigabytes", "１２８ＧＢ"),
        ('6.1"', "6.1-inch", "6.1 in", "6.1 inches", "6,1 Zoll", "6.1”", "6.1''"),
        ("16.0 MP", "16MP", "16 megapixels"),
        ("9", "9.0"),
        ("5,000 mAh", "5000mAh"),
        ("Hermès", "Hermes", "Herme\u0300s"),
        ("Men's", "Mens", "Men’s"),
        ("PAM 01226", "PAM01226"),
        ("S23+", "s23 +"),
    ],
)
def test_spellings_of_one_value_share_a_key(spellings):
    assert len(set(map(key, spellings))) == 1


@pytest.mark.parametrize(
    "values",
    [
        ("S23", "S23+"),
        ("1/2", "1.2", "12", "1-2", "1:2"),
        ("-2", "2", "+2", ".2"),
        ("A", "A+", "A-"),
        ("C", "C#", "C++"),
        ("007", "7"),
        ("1.10", "1.1"),
        ("128 GB", "128 MB", "128"),
        ("<5 mm", ">5 mm", "5 mm"),
        ("★★", "★★★"),
        ("ガス", "カス"),
    ],
)
def test_different_values_keep_different_keys(values):
    assert len(set(map(key, values))) == len(values)


@given(st.text())
def test_words_point_into_the_text_in_order(text):
    tokens = tokenize(text)
    places = [place for span in zip(tokens.starts, tokens.ends, strict=True) for place in span]
    assert places == sorted(places)
    assert all(0 <= place <= len(text) for place in places)
    assert all(word and word.split() == [word] for word in tokens.words)


@given(st.lists(st.text("abcXYZ019.é", min_size=1), min_size=1))
def test_case_and_runs_of_space_never_change_a_key(words):
    assert key(" ".join(words)) == key(" \t ".join(words).upper() + "\n")
