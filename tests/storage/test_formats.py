"""A graph of each format. Never write one again: every later release must open it as it is."""

import tarfile
from pathlib import Path

import kgrag
from tests.helpers import listing, select


def test_format_1_opens_whole_and_can_be_changed(tmp_path):
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    graph = kgrag.open(tmp_path / "format-1.kg")
    assert kgrag.verify(graph) == []
    assert (graph.info().listings, graph.info().nodes, graph.info().edges) == (7, 9, 22)
    assert select(graph, "SELECT ?n { <phones/brand/apple> kg:count ?n }") == [("4",)]
    assert (
        graph.extract("Sammy Galaxy red", category="Phones").aspects.items()
        >= {"Brand": ["Samsung"], "Color": ["Red"]}.items()
    )
    assert graph.title("iphone 15").title.startswith("Apple iPhone 15")
    assert graph.rewrite("apple black").rewrites == ["Samsung black"]
    assert graph.context("apple").similar[0].value == "Samsung"
    assert (
        kgrag.update(graph, [{"id": "7", **listing("Nokia 3310", Brand="Nokia")}], delete=["0"]).removed == 1
    )
    assert graph.latest().extract("Sammy").aspects["Brand"] == ["Samsung"]
