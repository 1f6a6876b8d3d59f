import subprocess
import sys
from pathlib import Path

import kgrag
from tests.helpers import SMALL_SHOP, build, listing, select, write_lines


def test_bad_and_replaced_rows_are_reported_and_the_rest_is_built(tmp_path, caplog):
    rows = [
        {"id": "a", **SMALL_SHOP[0]},
        {"aspects": {}},
        {"id": "a", **SMALL_SHOP[4]},
        {"id": "a", **SMALL_SHOP[5], "category": "Tablets"},
    ]
    graph = build(rows, tmp_path)
    info, source = graph.info(), tmp_path / "listings.jsonl"
    expected = [
        f"{source}:2: has no title",
        f'{source}:1: is replaced by {source}:3, which has the same id "a"',
    ]
    assert (info.listings, info.skipped) == (2, 2)
    assert Path(info.skipped_file).read_text().splitlines() == expected
    assert caplog.messages == [f"Skipped {line}" for line in expected]
    assert select(graph, 'SELECT ?v { ?v skos:prefLabel "Apple" }') == []


def test_categories_merge_by_spelling_and_one_may_have_no_aspects(tmp_path):
    rows = [
        *SMALL_SHOP,
        listing("Nokia 3310", " PHONES ", Brand="Nokia"),
        listing("Gift card", "Gifts"),
        listing("?", "Odd", A="★"),
    ]
    graph = build(rows, tmp_path, base_iri="https://shop.example/kg")
    assert [(own.name, own.listings) for own in graph.info().by_category] == [
        ("Phones", 7),
        ("Gifts", 1),
        ("Odd", 1),
    ]
    assert ("https://shop.example/kg/phones",) in select(graph, "SELECT ?c { ?c a kg:Category }")
    for category in ("Gifts", "Odd"):
        assert graph.extract("gift card", category=category).aspects == {}
        assert graph.rewrite("gift card", category=category).rewrites == []
        assert graph.context("gift card", category=category).text == ""
    assert graph.title("gift").title == "Gift"


def test_listings_without_aspects_build_with_a_warning(tmp_path, caplog):
    assert build([listing("Gift card")], tmp_path).extract("Gift card").aspects == {}
    assert "have no aspects" in caplog.text


def test_the_same_listings_and_seed_give_the_same_answers(shop, shop_listings, tmp_path):
    again = kgrag.build(shop_listings, tmp_path / "again.kg")
    for task in ("extract", "title", "rewrite", "context"):
        assert getattr(again, task)("Samsung 256GB") == getattr(shop, task)("Samsung 256GB")


def test_a_script_needs_no_main_guard_and_odd_paths_work(tmp_path):
    folder = tmp_path / "it's [a] *shop*"
    folder.mkdir()
    write_lines(folder / "a?.jsonl", SMALL_SHOP)
    (folder / "run.py").write_text('import kgrag\nprint(kgrag.build("a?.jsonl", "x=1.kg").info().listings)\n')
    result = subprocess.run([sys.executable, "run.py"], cwd=folder, capture_output=True, text=True)
    assert (result.stdout, result.stderr) == ("6\n", "")
    result = subprocess.run(
        [sys.executable, "-m", "kgrag", "build", "a?.jsonl"], cwd=folder, capture_output=True, text=True
    )
    assert (result.returncode, "Exception" in result.stderr) == (0, False)
