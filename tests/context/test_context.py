import re
from pathlib import Path

import pytest

import kgrag
from kgrag.context.templates import Templates
from kgrag.context.verbalizer import Edge, Value, Verbalizer
from kgrag.errors import TemplateError
from kgrag.graph.store import open_store, select
from kgrag.resources import resource
from kgrag.text.length import estimate_tokens

SHIPPED = sorted(resource("templates").glob("*.jinja"))


def edge(source, target, weight, listings, category="Phones"):
    return Edge(Value(source, "S", 100, category), Value(target, "T", 100, category), listings, weight, 1.0)


def test_neighbour_scores_equal_those_worked_by_hand(small):
    # Apple is in 4 listings and Black in 3. iOS is in 3: all of them Apple, and 2 Black.
    scores = {node.value: node.score for node in small.context("apple black").neighbours}
    assert scores == pytest.approx(
        {
            "iOS": ((3 / 4 + 2 / 3) / 2 + (3 / 3 + 2 / 3) / 2) / 2,
            "Blue": (1 / 4 / 2 + 1 / 1 / 2) / 2,
            "Samsung": (1 / 3 / 2 + 1 / 2 / 2) / 2,
            "Android": (1 / 3 / 2 + 1 / 2 / 2) / 2,
        }
    )


def test_k_and_m_can_be_set(shop):
    context = shop.context("Apple A17 Pro", neighbours=30, similar=2, tokens=10)
    assert (len(context.neighbours), len(context.similar)) == (30, 4)
    cosines = [own.score for own in shop.context("Apple", similar=5).similar]
    assert cosines == sorted(cosines, reverse=True)


@pytest.mark.parametrize("tokens", [60, 200, 500])
def test_by_default_they_fill_the_token_budget(shop, tokens):
    assert 0.6 * tokens < estimate_tokens(shop.context("Apple A17 Pro", tokens=tokens).text) <= tokens


def test_the_papers_sentences_are_written(shop):
    text = shop.context("Apple phone", neighbours=30, similar=3).text
    assert re.search(r"^Brand Apple (usually )?produces cellphones with iOS operating system\.$", text, re.M)
    assert re.search(r"^Brand Apple is similar to: \w+, \w+ and \w+\.$", text, re.M)


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.stem)
def test_no_shipped_rule_words_a_weak_edge_as_a_certainty(path):
    verbalizer = Verbalizer(Templates(), path.stem)
    for pair in [*re.findall(r"macro (\w+)__(\w+)", path.read_text("utf-8")), ("Shape", "Taste")]:
        assert "sometimes" in verbalizer.neighbour(edge(*pair, weight=0.1, listings=10))
        assert "sometimes" in verbalizer.neighbour(edge(*pair, weight=1.0, listings=1))
        assert "usually" in verbalizer.neighbour(edge(*pair, weight=0.8, listings=80))
        assert not re.search(
            "sometimes|often|usually", verbalizer.neighbour(edge(*pair, weight=1.0, listings=100))
        )


@pytest.mark.parametrize("category", ["Phones", "smartphone", "Cell Phones & Smartphones"])
def test_rules_apply_under_other_names_of_a_category_and_aspect(category):
    sentence = Verbalizer(Templates(), category).neighbour(edge("brand", "OS", 1.0, 100))
    assert sentence == "Brand S produces cellphones with T operating system."


def test_a_users_rule_overrides_only_its_own_pair(small, tmp_path):
    (tmp_path / "phones.jinja").write_text(
        "{% macro brand__os(edge) %}{{ edge.source }} runs {{ edge.target }}.{% endmacro %}"
    )
    lines = kgrag.open(small.path, templates=tmp_path).context("apple").text.splitlines()
    assert "Apple runs iOS." in lines
    assert "Cellphones with Brand Apple sometimes have Color: Blue." in lines


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("{% macro neighbour(edge) %}\n{{ edge. }}", r"default\.jinja:2"),
        ("{% macro neighbour(edge) %}{{ edge.sorce }}{% endmacro %}", "sorce"),
        ("{% macro neighbour(edge) %}{{ edge.__class__.__mro__ }}{% endmacro %}", "unsafe"),
    ],
)
def test_a_faulty_rule_is_named(small, tmp_path, rule, message):
    (tmp_path / "default.jinja").write_text(rule)
    with pytest.raises(TemplateError, match=message):
        kgrag.open(small.path, templates=tmp_path).context("apple")


def test_the_compiled_edges_agree_with_the_neighbours_query(shop):
    store = open_store(Path(shop.source.store))
    for text in ("Apple", "Rolex", "Samba", "256 GB"):
        context = shop.context(text, neighbours=1000)
        (node,) = context.linked
        edges = select(store, "neighbours", node.iri.rsplit("/", 2)[0], node=node.iri)
        scores = {
            e["neighbour"].value: (float(e["outgoing"].value) + float(e["incoming"].value)) / 2 for e in edges
        }
        named = {
            tuple(own.label for own in shop.browse(iri).trail[1:]): score for iri, score in scores.items()
        }
        assert {(own.aspect, own.value): own.score for own in context.neighbours} == pytest.approx(named)
