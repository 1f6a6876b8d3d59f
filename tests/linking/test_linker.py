import pytest

from tests.helpers import build, linked, listing


@pytest.mark.parametrize(
    "size", ['6.1"', "6.1-inch", "6.1 in", "6.1 INCHES", "6,1 Zoll", "6 1 in", "(6.1in)"]
)
def test_any_unit_notation_links(shop, size):
    (_, node) = shop.context(f"Apple {size}").linked
    assert (node.aspect, node.value) == ("Screen Size", "6.1 in")
    assert f"Apple {size}"[slice(*node.span)] == size.strip("()")


@pytest.mark.parametrize(
    ("text", "model"),
    [
        ("IPHONE-15-PRO-MAX", "iPhone 15 Pro Max"),
        ("iphone15 pro", "iPhone 15 Pro"),
        ("Gálaxy S23", "Galaxy S23"),
        ("galaxy s23+", "Galaxy S23+"),
        ("galaxy s23 + charger", "Galaxy S23"),
        ("gshock", "G-Shock"),
    ],
)
def test_the_longest_value_wins_whatever_its_case_accents_or_punctuation(shop, text, model):
    assert linked(shop, text) == [("Model", model)]


def test_part_of_a_word_or_number_does_not_link(shop):
    assert linked(shop, "X124300 1243001 Pineapple", category="Watches") == []


def test_a_slip_in_a_name_links_but_not_one_in_a_model_number(shop):
    assert linked(shop, "Samsnug Galaxy S23") == [("Brand", "Samsung"), ("Model", "Galaxy S23")]
    assert linked(shop, "Rolex 124301") == [("Brand", "Rolex")]


def test_a_compatibility_phrase_does_not_link(shop):
    assert linked(shop, "Case for Apple iPhone 15 Pro Black") == [("Color", "Black")]
    assert ("Department", "Men") in linked(shop, "Nike sneakers for men")


@pytest.mark.parametrize(
    ("text", "category"),
    [
        ("124300", "Watches"),
        ("black 256GB", "Phones"),
        ("black leather size 9", "Sneakers"),
        ("a sneaker", "Sneakers"),
    ],
)
def test_the_category_is_found(shop, text, category):
    assert shop.context(text).category == category


def test_an_ambiguous_mention_follows_the_other_links(tmp_path):
    rows = [listing(f"Nike Jordan {n}", "Shoes", Brand="Nike", Line="Jordan") for n in "abcdefg"]
    rows += [listing(f"Petra sandal Jordan {n}", "Shoes", Brand="Petra", Country="Jordan") for n in "abc"]
    graph = build(rows, tmp_path)
    assert linked(graph, "Nike Jordan") == [("Brand", "Nike"), ("Line", "Jordan")]
    assert linked(graph, "Jordan Petra") == [("Country", "Jordan"), ("Brand", "Petra")]
    assert linked(graph, "Jordan", known={"Brand": "Petra"})[0] == ("Country", "Jordan")
