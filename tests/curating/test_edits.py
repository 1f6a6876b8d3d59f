"""Each kind of edit reaches linking, SPARQL, the context and the answers."""

import random
import shutil

import pytest

import kgrag
from tests.helpers import SMALL_SHOP, build, curation, linked, listing, quads_of, random_listing, select

EDITS = """
<phones> skos:altLabel "Mobiles" .
<phones/brand/samsung> skos:prefLabel "Samsung Electronics"@en, "삼성"@ko ; skos:altLabel "Sammy" .
<phones/brand/lg> owl:sameAs <phones/brand/motorola> .
<phones/color/green> skos:broader <phones/color/blue> ; skos:exactMatch <https://colours.example/green> .
<phones/color/black> kg:ignoredAlias "black" .
<phones/color/pink> owl:deprecated true .
<phones/condition> owl:deprecated true .
<phones/processor> kg:neverInferred true .
<phones/screensize> kg:required true .
<phones/storage> kg:allowedValue <phones/storage/128gb>, <phones/storage/256gb>, "2 TB" .
<phones/model/iPhone-99-Pro> a kg:AspectValue ; skos:prefLabel "iPhone 99 Pro" ;
    kg:implies <phones/brand/apple> .
<phones/brand/google> kg:implies <phones/color/green> ; kg:excludes <phones/operatingsystem/android> .
<phones/brand/oneplus> kg:substituteFor <phones/brand/apple> .
<phones/brand/samsung> kg:neverSubstituteFor <phones/brand/apple> .
"""


@pytest.fixture(scope="module")
def edited(shop, tmp_path_factory):
    folder = tmp_path_factory.mktemp("edited")
    change = kgrag.apply_ontology(shutil.copytree(shop.path, folder / "shop.kg"), curation(folder, EDITS))
    assert [own.name for own in change.categories] == ["Phones"]
    return kgrag.open(folder / "shop.kg")


def test_an_alias_merges_without_double_counting_and_links(tmp_path):
    rows = [
        listing("Fuji X1", Brand=["Fuji", "Fujifilm"]),
        *[listing("Fuji X2", Brand="Fuji")] * 2,
        *SMALL_SHOP,
    ]
    graph = build(
        rows, tmp_path, ontology=curation(tmp_path, '<phones/brand/fujifilm> skos:altLabel "Fuji" .')
    )
    query = (
        'SELECT ?label ?n { ?v skos:altLabel|skos:prefLabel "Fuji" ; skos:prefLabel ?label ; kg:count ?n }'
    )
    assert select(graph, query) == [("Fujifilm", "3")]
    assert linked(graph, "fuji") == [("Brand", "Fujifilm")]


def test_labels_link_in_any_language_and_say_that_they_are_curated(edited):
    for name in ("Sammy", "삼성"):
        (fact,) = (
            own for own in edited.extract(f"{name} 128GB", category="Mobiles").facts if own.aspect == "Brand"
        )
        assert (fact.value, fact.source, fact.curated) == ("Samsung Electronics", "stated", True)
    assert edited.sparql('ASK { <phones/brand/samsung> skos:prefLabel "삼성"@ko ; kg:curated true }')[
        "boolean"
    ]
    assert edited.extract("LG Velvet").facts[0].evidence == '"LG" in the title, a curated name'
    assert linked(edited, "LG") == linked(edited, "phone", known={"Brand": "lg"}) == [("Brand", "Motorola")]


def test_what_is_ignored_or_outside_a_list_is_in_no_answer(shop, edited):
    text = "Apple iPhone 15 Pink 512GB Used"
    assert shop.extract(text).aspects.keys() >= {"Color", "Storage", "Condition"}
    said = {value for values in edited.extract(text).aspects.values() for value in values}
    assert said.isdisjoint({"Pink", "512 GB", "512GB", "Used"})
    assert linked(edited, "black 2TB pink", category="Phones") == [("Storage", "2 TB")]


def test_an_aspect_can_be_required_or_never_inferred(shop, edited):
    assert "Processor" in shop.extract("Apple iPhone 15").aspects
    assert "Processor" not in {fact.aspect for fact in edited.extract("Apple iPhone 15").facts}
    assert edited.extract("Apple iPhone 15 Hexa-Core").aspects["Processor"] == ["Hexa-Core"]
    assert edited.extract("garden hose", category="Phones").missing == ["Screen Size"]


def test_a_new_value_links_on_its_first_day_with_what_it_implies(edited):
    answer = edited.extract("iPhone 99 Pro 256GB")
    facts = {fact.aspect: fact for fact in answer.facts}
    assert answer.aspects["Model"] == ["iPhone 99 Pro"]
    assert (facts["Brand"].value, facts["Brand"].evidence) == (
        "Apple",
        "curated: Model iPhone 99 Pro implies it",
    )
    assert all(
        fact.confidence <= 0.8 for fact in answer.facts if fact.source == "inferred" and not fact.curated
    )
    assert "iPhone 99 Pro" in edited.title("iPhone 99 Pro").title


def test_curated_facts_override_the_statistics_but_not_the_seller(shop, edited):
    assert shop.extract("Google Pixel 8").aspects["Operating System"] == ["Android"]
    aspects = edited.extract("Google Pixel 8").aspects
    assert (aspects["Color"], aspects.get("Operating System")) == (["Green"], None)
    assert edited.extract("Google Pixel 8 White").aspects["Color"] == ["White"]
    context = edited.context("Google", neighbours=50)
    assert "Android" not in [own.value for own in context.neighbours]
    assert "By the shop's own rule, Brand Google never goes with Operating System: Android." in context.text


def test_rewrites_and_stock_follow_substitutes_and_the_hierarchy(shop, edited):
    answer = edited.rewrite("Apple phone", aspect="Brand")
    assert (answer.rewrites[0], answer.details[0].curated) == ("OnePlus phone", True)
    assert not any("Samsung" in own for own in answer.rewrites)
    blue, green = (shop.rewrite(f"{colour} phone").stock for colour in ("Blue", "Green"))
    first = edited.rewrite("Green phone", aspect="Color").details[0]
    assert (first.query, first.stock) == ("Blue phone", blue + green)
    assert select(edited, "SELECT ?n { <phones/color/blue> kg:countWithNarrower ?n }") == [
        (str(blue + green),)
    ]


def test_common_aspects_are_aligned_and_outside_links_kept(edited):
    links = "<phones/brand> skos:exactMatch schema:brand . <phones/color/green> skos:exactMatch ?outside"
    assert select(edited, f"SELECT ?outside {{ {links} }}") == [("https://colours.example/green",)]


def test_removing_the_edits_undoes_them_completely(shop, edited, tmp_path):
    kgrag.apply_ontology(shutil.copytree(edited.path, tmp_path / "shop.kg"), curation(tmp_path, ""))
    undone = kgrag.open(tmp_path / "shop.kg")
    assert quads_of(undone) == quads_of(shop)
    for task in ("extract", "title", "rewrite", "context"):
        assert getattr(undone, task)(["Google Pixel", "LG black"]) == getattr(shop, task)(
            ["Google Pixel", "LG black"]
        )


def test_builds_and_updates_keep_the_curation_even_under_another_base(tmp_path):
    file = curation(tmp_path, '<phones/brand/apple> skos:prefLabel "Apple Inc." .')
    path = build(SMALL_SHOP, tmp_path, ontology=file).path
    file.unlink()
    kgrag.update(path, [{"id": "new", **SMALL_SHOP[0]}])
    assert linked(kgrag.open(path), "apple") == [("Brand", "Apple Inc.")]
    assert linked(build(SMALL_SHOP, tmp_path, base_iri="https://new.example/"), "apple") == [
        ("Brand", "Apple Inc.")
    ]


POSSIBLE = [
    '<cameras/brand/fujifilm> skos:altLabel "Fuji" .',
    "<cams> owl:sameAs <cameras> .",
    '<cameras/color> skos:altLabel "Colour" .',
    '<cams/storage> kg:unit "GB" .',
    "<lenses/brand/sony> owl:deprecated true .",
    '<lenses/storage> skos:prefLabel "Memory" ; kg:allowedValue "64 GB", "1 TB" .',
    "<cams/color/navy> skos:broader <cams/color/blue> .",
    'kg:placeholders kg:entry "Red" .',
]


@pytest.mark.parametrize("seed", range(2))
def test_applying_edits_equals_building_with_them(tmp_path, seed):
    chance = random.Random(seed)
    rows = [random_listing(chance, id) for id in range(55)]
    rows.append(listing("Sony 50mm", "Lenses", Brand="Sony"))
    path = kgrag.build(rows, tmp_path / "applied.kg", min_count=1 + seed).path
    for _ in range(2):
        file = curation(tmp_path, "\n".join(chance.sample(POSSIBLE, 5)))
        kgrag.apply_ontology(path, file)
        afresh = kgrag.build(rows, tmp_path / "built.kg", min_count=1 + seed, ontology=file)
        assert quads_of(kgrag.open(path)) == quads_of(afresh)


def test_aspects_categories_and_bare_numbers_merge(tmp_path):
    rows = [
        listing("a", "Cams", Colour="Red", Storage="128"),
        listing("b", "Cameras", Color="red", Storage="128GB"),
    ]
    graph = build(rows, tmp_path, ontology=curation(tmp_path, "\n".join(POSSIBLE[1:4])))
    query = "SELECT ?v ?n { ?v a kg:AspectValue ; kg:count ?n } ORDER BY ?v"
    base = "https://kgrag.example/shop/cameras/"
    assert select(graph, query) == [(f"{base}color/red", "2"), (f"{base}storage/128gb", "2")]
    assert linked(graph, "128", category="Cams", known={"Colour": "red"})[-1] == ("Color", "Red")


def test_titles_use_the_curators_names_and_nothing_that_is_ruled_out(shop, edited):
    assert (shop.title("velvet").title.split()[0], edited.title("velvet").title.split()[0]) == (
        "LG",
        "Motorola",
    )
    titles = [
        draft.title
        for answer in edited.title(["iphone 15", "iphone 13"], count=30)
        for draft in (answer, *answer.others)
    ]
    assert len(titles) > 8
    assert [title for title in titles if "Pink" in title or "512" in title] == []


def test_an_allowed_value_that_no_listing_has_is_extracted_and_a_disallowed_one_is_not_replaced(edited):
    assert edited.extract("Apple iPhone 15 2TB").aspects["Storage"] == ["2 TB"]
    assert "Color" not in edited.extract("iPhone 15 Pink").aspects


def test_a_build_over_a_damaged_curation_asks_for_it(edited, tmp_path):
    path = shutil.copytree(edited.path, tmp_path / "shop.kg")
    (path / "versions/000002/curation.ttl").unlink()
    with pytest.raises(kgrag.KgragError, match="--ontology"):
        build(SMALL_SHOP, tmp_path)
    file = curation(tmp_path, '<phones/brand/apple> rdfs:label "Fruit" .')
    assert linked(build(SMALL_SHOP, tmp_path, ontology=file), "apple") == [("Brand", "Fruit")]
