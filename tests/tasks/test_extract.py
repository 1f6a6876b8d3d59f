import random
import re

import pytest

from kgrag.answers import NOTHING_KNOWN
from kgrag.demo.inventory import synthetic_listings
from tests.helpers import build, listing


def fact(answer, aspect):
    return next(fact for fact in answer.facts if fact.aspect == aspect)


def test_the_papers_example_is_inferred(shop):
    answer = shop.extract("Apple 6.1 inch A17 pro")
    assert answer.aspects["Model"] == ["iPhone 15 Pro"]
    assert answer.aspects["Operating System"] == ["iOS"]
    assert answer.aspects["Processor"] == ["Hexa-Core"]
    assert not {"Color", "Condition"} & answer.aspects.keys()


def test_a_stated_fact_points_at_its_words(shop):
    size = fact(shop.extract("  Apple 6.1 inch A17 pro"), "Screen Size")
    assert (size.source, size.value, size.span) == ("stated", "6.1 in", (8, 16))


def test_an_inferred_facts_evidence_can_be_counted_in_the_listings(shop):
    rows = [row["aspects"] for row in synthetic_listings(400)]

    def has(row, aspect, value):
        return (
            re.sub(r'inch|"', "in", row.get(aspect, [""])[0].lower()).replace(" ", "").replace("-in", "in")
            == value
        )

    rows = [row for row in rows if has(row, "Chipset", "a17pro") and has(row, "Screen Size", "6.1in")]
    rows = [row for row in rows if not has(row, "Model", "doesnotapply")]
    model = fact(shop.extract("Apple 6.1 inch A17 pro"), "Model")
    assert model.source == "inferred"
    assert model.evidence.startswith(
        f"in {len(rows)} of {len(rows)} listings with Chipset A17 Pro and Screen Size 6.1 in"
    )


@pytest.mark.parametrize(
    ("title", "aspect", "value"),
    [
        ("Google Pixel 7a 512GB Snow Unlocked", "Storage", "512 GB"),
        ("Google Pixel 7a 64GB Snow Unlocked", "Storage", "64GB"),
        ("Rolex Submariner 124060 Green Dial 41mm", "Dial Color", "Green"),
        ("Adidas Stan Smith Red Sneakers Men Size 9", "Color", "Red"),
        ("Samsung Galaxy S23 6.7 inch", "Screen Size", "6.7 in"),
    ],
)
def test_the_title_beats_what_every_such_listing_has(shop, title, aspect, value):
    answer = shop.extract(title)
    assert [fact.value for fact in answer.facts if fact.aspect == aspect] == [value]


@pytest.mark.parametrize(
    "title",
    [
        "Case for iPhone 15",
        "Black case compatible with Apple iPhone 15 Pro",
        "Hülle für iPhone 14",
        "Cover fits the iPhone 13/iPhone 14 6.1 inch",
        "Case for iPhone 16",
    ],
)
def test_an_accessory_does_not_get_the_phones_brand_or_specifics(shop, title):
    assert {fact.aspect for fact in shop.extract(title).facts} <= {"Color", "Screen Size"}


@pytest.mark.parametrize("text", ["banana bread recipe", "???", "zzzz qqqq", "the history of distant stars"])
@pytest.mark.parametrize("category", [None, "Phones"])
def test_unrelated_text_gets_an_empty_answer_that_says_so(shop, text, category):
    answer = shop.extract(text, category=category)
    assert (answer.aspects, answer.facts, answer.note) == ({}, [], NOTHING_KNOWN)


def test_known_aspects_stand_and_inform_the_rest(shop):
    answer = shop.extract(
        "Apple A17 Pro Blue Titanium", known={"screen size": '6.7"', "Color": "Teal", "Lock": "None of it"}
    )
    assert answer.aspects["Model"] == ["iPhone 15 Pro Max"]
    assert (answer.aspects["Color"], answer.aspects["Lock"]) == (["Teal"], ["None of it"])


def test_min_confidence_only_removes_facts(shop):
    titles = [" ".join(row["title"].split()[:3]) for row in synthetic_listings(10, seed=7)]
    every, sure = (
        [f for a in shop.extract(titles, min_confidence=least) for f in a.facts] for least in (0, 0.9)
    )
    assert sure == [fact for fact in every if fact.confidence >= 0.9]
    assert 0 < len(sure) < len(every)


def test_a_batch_gives_the_same_answers_as_one_at_a_time(shop):
    titles = [row["title"] for row in synthetic_listings(10, seed=7)]
    assert shop.extract(titles) == [shop.extract(title) for title in titles]


def test_six_listings_are_enough_for_a_sensible_answer(small):
    assert small.extract("Apple iPhone 15 Green").aspects == {
        "Brand": ["Apple"],
        "Color": ["Green"],
        "OS": ["iOS"],
    }
    assert "Color" not in small.extract("Samsung phone").aspects


@pytest.fixture(scope="module")
def pantry(tmp_path_factory):
    chance, rows = random.Random(0), []
    for _ in range(150):
        brand = "".join(chance.choice("bdfgklmnprstvz") + chance.choice("aeiou") for _ in range(3)).title()
        size, claims = (
            f"{chance.randint(4, 400)} oz",
            chance.sample(["Organic", "Vegan", "Kosher"], chance.randint(1, 2)),
        )
        rows.append(
            listing(
                f"{brand} {' '.join(claims)} Green Tea, {size}", "Tea", Brand=brand, Size=size, Claim=claims
            )
        )
    return build(rows, tmp_path_factory.mktemp("pantry"))


def test_values_that_the_graph_has_never_seen_are_found_by_their_place(pantry):
    answer = pantry.extract("Xylo Organic Green Tea, 999 oz")
    assert answer.aspects == {"Brand": ["Xylo"], "Claim": ["Organic"], "Size": ["999 oz"]}
    assert "new to the graph" in fact(answer, "Brand").evidence


def test_an_aspect_takes_several_values_only_if_its_listings_do(pantry, shop):
    assert pantry.extract("Xylo Vegan Kosher Green Tea, 9 oz").aspects["Claim"] == ["Vegan", "Kosher"]
    assert len(shop.extract("Apple iPhone 15 128GB 256GB Black").aspects.get("Storage", [])) <= 1


def test_a_value_that_is_clearly_stated_stands_though_no_such_product_is_listed(shop):
    assert shop.extract("Nike Dunk Low Mesh Sneakers Size 8").aspects["Upper Material"] == ["Mesh"]
