import random
import shutil

import pytest

import kgrag
from kgrag.demo.inventory import synthetic_listings
from kgrag.errors import InputError
from tests.helpers import SMALL_SHOP, linked, listing, quads_of, random_listing


@pytest.mark.parametrize("seed", range(2))
def test_any_sequence_of_updates_equals_the_rebuild(tmp_path, seed):
    chance, options = random.Random(seed), {"min_count": 1 + 2 * seed}
    inventory = {str(id): random_listing(chance, id) for id in range(30)}
    path = kgrag.build(inventory.values(), tmp_path / "updated.kg", **options).path
    for size in (1, 12, 3):
        rows = [random_listing(chance, id) for id in chance.sample(range(45), size)]
        deleted = [str(id) for id in chance.sample(range(45), size - 1)]
        inventory = {
            id: row for id, row in (inventory | {row["id"]: row for row in rows}).items() if id not in deleted
        }
        change, again = (kgrag.update(path, rows, delete=deleted) for _ in range(2))
        assert (change.is_new_version, again.is_new_version, again.version) == (True, False, change.version)
        assert quads_of(kgrag.open(path)) == quads_of(
            kgrag.build(inventory.values(), tmp_path / "built.kg", **options)
        )


@pytest.fixture
def copy(shop, tmp_path):
    return shutil.copytree(shop.path, tmp_path / "shop.kg")


def test_a_new_value_links_and_has_similar_values_while_other_answers_stay(shop, copy):
    like = {"Brand": "Apple", "Chipset": "A17 Pro", "Operating_System": "iOS", "Screen_Size": "6.1 in"}
    change = kgrag.update(copy, [{"id": "new", **listing("Apple iPhone 16", Model="iPhone 16", **like)}])
    assert [(own.name, own.listings, own.new_values) for own in change.categories] == [
        ("Phones", (400, 401), ["Model: iPhone 16"])
    ]
    graph = kgrag.open(copy)
    assert linked(graph, "iphone 16") == [("Model", "iPhone 16")]
    assert graph.context("iphone 16", similar=1).similar[0].value.startswith("iPhone 15")
    assert graph.context("Samsung").similar == shop.context("Samsung").similar
    others = [
        row["title"]
        for row in synthetic_listings(20, seed=3)
        if "Apple" not in row["aspects"]["Brand"][0].title()
    ]
    assert [own.aspects for own in graph.extract(others)] == [own.aspects for own in shop.extract(others)]
    kept = {path.stat().st_nlink for path in copy.glob("versions/000002/categories/*/nodes/record.json")}
    assert (kept, kgrag.verify(copy)) == ({1, 2}, [])


def test_the_store_is_patched_when_little_changes(tmp_path):
    rows = [*synthetic_listings(15), {"id": "hat", **listing("Red hat", "Hats", Color="Red", Size="M")}]
    path = kgrag.build(rows, tmp_path / "updated.kg").path
    rows[-1] = {"id": "hat", **listing("Blue cap", "Caps", Color="Blue", Size="M")}
    change = kgrag.update(path, rows)
    assert (change.added, change.replaced, change.removed, change.unchanged) == (0, 1, 0, 45)
    assert any(table.stat().st_nlink == 2 for table in path.glob("versions/000002/store/*.sst"))
    assert quads_of(kgrag.open(path)) == quads_of(kgrag.build(rows, tmp_path / "built.kg"))
    assert kgrag.open(path).extract("blue cap").aspects["Color"] == ["Blue"]


def test_the_command_says_what_changed_and_when_a_full_build_is_due(copy, tmp_path, run):
    ids = [f"synthetic-watches-{number}" for number in range(150)]
    (tmp_path / "sold.txt").write_text("\r\n".join(["\ufeffnever-there", "", *ids]), encoding="utf-8")
    (tmp_path / "new.csv").write_text(
        "id,category,title,Brand\n1,Watches,Acme Diver,Acme\n,Watches,No id,Acme\n"
    )
    status, output, messages = run("update", copy, "new.csv", "--delete", "sold.txt")
    assert status == 0
    for said in ("1 added, 150 removed, 1 skipped", "never-there", "400 → 251", "Brand: Acme", "--relearn"):
        assert said in output
    assert "new.csv:3: has no id" in messages


def test_an_update_that_would_empty_the_graph_is_refused_and_relearning_needs_no_files(tmp_path):
    path = kgrag.build([{"id": at, **row} for at, row in enumerate(SMALL_SHOP)], tmp_path / "shop.kg").path
    with pytest.raises(InputError, match="no listings"):
        kgrag.update(path, delete=range(6))
    assert kgrag.update(path, delete=range(3)).stale == ["Phones"]
    assert kgrag.relearn(path).info().listings == 3
    assert kgrag.update(path, [{"id": 9, **SMALL_SHOP[0]}]).stale == []


def test_an_update_reads_the_columns_that_the_build_was_given(tmp_path):
    row = {"id": "row 1", "Code": "7", "title": "Red hat", "Color": "Red", "Note": "dusty"}
    path = kgrag.build([row], tmp_path / "shop.kg", columns=kgrag.Columns(id="Code", ignore="Note")).path
    assert kgrag.update(path, [row | {"id": "row 2", "Code": "7.0", "Note": "clean"}]).unchanged == 1
    assert kgrag.update(path, [{"id": "8", "title": "Blue hat", "Color": "Blue"}]).added == 1
