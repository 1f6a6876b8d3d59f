import pytest

from kgrag.answers import NOTHING_KNOWN
from kgrag.demo.inventory import synthetic_listings
from kgrag.errors import InputError
from tests.helpers import build, listing, write_lines


def test_the_papers_example_gives_five_brands(shop):
    rewrites = shop.rewrite("Nike sneakers", aspect="Brand").rewrites
    assert len(rewrites) == 5
    assert {"Adidas sneakers", "Puma sneakers"} <= set(rewrites)
    assert "Nike sneakers" not in rewrites


def test_the_rest_of_the_query_stays_as_typed_and_stock_is_counted(shop):
    details = shop.rewrite("cheap  NIKE suede, green!", aspect="brand").details
    rows = [
        {name: values[0].lower() for name, values in row["aspects"].items()}
        for row in synthetic_listings(400)
    ]
    brands = [
        row["Brand"] for row in rows if (row.get("Upper Material"), row.get("Color")) == ("suede", "green")
    ]
    expected = {
        f"cheap  {brand} suede, green!": brands.count(brand.lower())
        for brand in ("Adidas", "Puma", "New Balance")
    }
    assert {rewrite.query: rewrite.stock for rewrite in details} == expected


@pytest.mark.parametrize("aspect", ["Brand", None])
@pytest.mark.parametrize(
    "query", ["{} sneakers", "{} sneaker", "cheap {} running sneakers", "black {} shoes size 9"]
)
def test_a_brand_that_the_shop_lacks_gets_substitutes(shop, query, aspect):
    answer = shop.rewrite(query.format("Under Armour"), aspect=aspect)
    assert answer.stock == 0
    assert {query.format("Nike"), query.format("Adidas")} <= set(answer.rewrites)


def test_several_aspects_are_replaced_together(shop):
    details = shop.rewrite("Apple iPhone 15 256GB", aspect=["Brand", "Model"]).details
    assert len(details) == 5
    for rewrite in details:
        assert [own.old for own in rewrite.substitutions] == ["Apple", "iPhone 15"]
        assert shop.rewrite(rewrite.query).stock == rewrite.stock > 0


def test_the_aspect_is_chosen_when_none_is_named(shop):
    assert {
        own.aspect for rewrite in shop.rewrite("Apple iPhone 15").details for own in rewrite.substitutions
    } == {"Model"}


def test_a_product_line_goes_with_its_brand(shop):
    assert shop.rewrite("apple iphone 256GB", aspect="Brand").rewrites[0] == "Samsung 256GB"


@pytest.mark.parametrize(
    ("query", "aspect", "note"),
    [
        ("Apple iPhone 15", "Brand", "No other value has stock"),
        ("Nike sneakers", "Color", "names no Color"),
        ("banana bread", "Brand", NOTHING_KNOWN),
        ("banana bread", None, NOTHING_KNOWN),
    ],
)
def test_no_rewrite_comes_with_the_reason(shop, query, aspect, note):
    answer = shop.rewrite(query, aspect=aspect)
    assert answer.rewrites == []
    assert note in answer.note


def test_an_unknown_aspect_suggests_the_nearest(shop):
    with pytest.raises(InputError, match=r'Sneakers has no aspect "Colr"\. Did you mean Color\?'):
        shop.rewrite("Nike sneakers", aspect="Colr")


def test_a_search_log_outweighs_stock(tmp_path):
    stock = {"Acme": 9, "Bolt": 8, "Core": 2, "Dart": 1}
    rows = [
        listing(f"{brand} phone", Brand=brand, Color="Red")
        for brand, count in stock.items()
        for _ in range(count)
    ]
    log = [
        {"query": "acme phone", "target": "dart phone"},
        {"query": "zeta phone", "target": "core phone"},
    ] * 20
    graph = build(
        rows, tmp_path, search_log=write_lines(tmp_path / "log.jsonl", [*log, {"query": "no target"}])
    )
    assert [graph.rewrite(query).rewrites[0] for query in ("Acme phone", "Zeta phone")] == [
        "Dart phone",
        "Core phone",
    ]
    assert graph.info().skipped == 1
