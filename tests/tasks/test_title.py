import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgrag.answers import NOTHING_KNOWN
from kgrag.demo.inventory import synthetic_listings
from kgrag.errors import InputError
from tests.helpers import build, listing

TITLES = [row["title"].split() for row in synthetic_listings(20, seed=3)]


def test_the_papers_example_marks_what_it_guessed(shop):
    answer = shop.title("124300")
    assert answer.title.startswith("Rolex Oyster Perpetual 124300 Black Dial 41mm")
    (guess,) = answer.guessed
    assert (guess.text, guess.aspect) == ("Black Dial", "Dial Color")
    assert answer.title[slice(*guess.span)] == "Black Dial"
    assert set(guess.alternatives) == {"Silver", "Blue", "Green"}


def test_strict_leaves_the_guesses_out(shop):
    answer = shop.title("124300", strict=True)
    assert answer.title.startswith("Rolex Oyster Perpetual 124300 41mm")
    assert answer.guessed == []


@given(st.sampled_from(TITLES), st.data(), st.integers(0, 60), st.booleans())
def test_a_title_has_the_querys_words_and_fits(shop, words, data, room, strict):
    query = data.draw(st.lists(st.sampled_from([*words, "Zq9", "-"]), min_size=1, max_size=4, unique=True))
    limit = len(" ".join(query)) + room
    answer = shop.title(" ".join(query), max_length=limit, strict=strict, count=3)
    for draft in [answer, *answer.others] if answer.title else []:
        assert set(draft.title.lower().split()) >= {word.lower() for word in query}
        assert len(draft.title) <= limit
        assert not (strict and draft.guessed)
    assert answer.title or answer.note == NOTHING_KNOWN


def test_the_query_takes_its_usual_place(shop):
    assert shop.title("cream 256GB galaxy s23").title == "Samsung Galaxy S23 256GB Cream Unlocked"


@pytest.mark.parametrize(
    ("query", "known", "present", "absent"),
    [
        ("Pixel 7a 512GB", None, "512GB", "128"),
        ("Pixel 7a 64GB", None, "64GB", "128"),
        ("124060 Green", None, "Green", "Black"),
        ("124300", {"Dial Color": "Blue"}, "Blue Dial", "Black"),
        ("124060", {"Dial Color": "Salmon"}, "Salmon", "Black"),
        ("iPhone 15", {"Model": "iPhone 15"}, "iPhone 15", "Pro"),
    ],
)
def test_a_title_never_contradicts_the_input(shop, query, known, present, absent):
    answer = shop.title(query, known=known, count=3)
    assert present in answer.title
    assert all(absent not in draft.title for draft in [answer, *answer.others])


def test_several_titles_differ(shop):
    answer = shop.title("Rolex Datejust", count=4)
    assert len({answer.title, *(draft.title for draft in answer.others)}) == 4


def test_nothing_is_taken_from_another_sellers_item(tmp_path):
    tails = [
        "Used Mint 012345678905",
        "Serial 884412",
        "S/N:AB1234 Refurbished",
        "with Bag and Tripod",
        "+ 32GB Card",
        "w/ Lens",
        "Box Papers",
    ]
    rows = [
        listing(f"New Balance W{number}0 Runner {tail}", Brand="New Balance", Model=f"W{number}0")
        for number, tail in enumerate(tails, 1)
        for _ in range(3)
    ]
    graph = build(rows, tmp_path)
    assert [graph.title(f"W{n}0").title for n in range(1, 8)] == [
        f"New Balance W{n}0 Runner" for n in range(1, 8)
    ]
    assert "used" in graph.title("W10 used").title


def test_unrelated_words_get_no_title(shop):
    answer = shop.title("banana bread", category="Phones")
    assert (answer.title, answer.note) == ("", NOTHING_KNOWN)


def test_a_query_over_the_limit_is_refused(shop):
    with pytest.raises(InputError, match="--max-length"):
        shop.title("Rolex Datejust", max_length=5)


def test_a_title_ends_in_an_aspects_name_only_where_like_titles_do(tmp_path):
    cameras = [listing(f"Acme Snap {n} Digital Camera", Brand="Acme", Camera="Compact") for n in range(9)]
    shoes = [listing(f"Fleet Runner Shoe Size {n}", Brand="Fleet", Size=str(n)) for n in range(30, 42)]
    graph = build(cameras + shoes, tmp_path)
    assert graph.title("Acme Snap 3").title == "Acme Snap 3 Digital Camera"
    assert graph.title("Fleet Runner", strict=True).title == "Fleet Runner Shoe"
