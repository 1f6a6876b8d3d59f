import kgrag
from kgrag.demo.inventory import synthetic_listings
from tests.helpers import SMALL_SHOP, build, curation, listing


def test_mistakes_come_first_though_the_graph_has_them_too(tmp_path):
    wrong = [
        listing("Apple iPhone 15 256GB", Brand="Apple", Model="iPhone 15", Storage="128 GB"),
        *[listing("Galaxy S23 mint", Brand="Apple", Model="Galaxy S23")] * 3,
    ]
    rows = [row for row in synthetic_listings(200) if row["category"] == "Phones"] + wrong
    found = kgrag.audit(kgrag.build(rows, tmp_path / "shop.kg"), rows)
    assert {(own.row, own.aspect, own.value, own.expected) for own in found[:4]} == {
        (201, "Storage", "128 GB", "256 GB"),
        *((row, "Brand", "Apple", "Samsung") for row in (202, 203, 204)),
    }
    assert all(own.row > 200 for own in found)


def test_what_breaks_the_curation_is_certain(tmp_path, run):
    edits = """<phones/brand/apple> kg:implies <phones/os/ios> . <phones/os> kg:required true .
               <phones/color> kg:allowedValue "Black", "Blue" ."""
    graph = build(
        [*SMALL_SHOP, listing("=Odd", Brand="Apple", OS="Android")],
        tmp_path,
        ontology=curation(tmp_path, edits),
    )
    certain = {
        (own.row, own.value) for own in kgrag.audit(graph, tmp_path / "listings.jsonl", min_confidence=1)
    }
    assert certain == {(4, ""), (6, "Green"), (7, "Android")}
    assert run("audit", graph.path, "listings.jsonl", "-o", "found.csv")[0] == 0
    assert ",'=Odd,OS,Android,iOS," in (tmp_path / "found.csv").read_text("utf-8")
