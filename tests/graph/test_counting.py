"""The store against a naive count of random inventories."""

from collections import Counter
from itertools import permutations
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgrag.context.neighbours import best_neighbours
from kgrag.graph import pruning
from kgrag.graph.rdf import quads
from kgrag.graph.store import STORE, load_store
from kgrag.sparql.engine import Engine, StoreSource
from tests.helpers import counted, listing, select

BASE = "https://shop.example/"
EDGES = """SELECT ?from ?to ?count ?weight ?reverse {
    [] kg:source/skos:prefLabel ?from ; kg:target/skos:prefLabel ?to ;
       kg:count ?count ; kg:weight ?weight ; kg:reverseWeight ?reverse }"""
inventories = st.lists(
    st.sets(st.tuples(st.sampled_from("abc"), st.integers(1, 4)), max_size=6), min_size=1, max_size=25
)


class Stored:
    def __init__(self, folder, nodes, edges):
        load_store(Path(folder, STORE), quads(nodes, edges, BASE), lambda _: None)
        self.sparql = Engine(StoreSource(f"{folder}/{STORE}", BASE)).results


@settings(max_examples=25)
@given(inventories, st.integers(1, 3), st.integers(1, 3), st.data())
def test_counts_weights_and_scores_equal_a_naive_count(inventory, min_count, min_edge_count, data):
    rows = [listing("x", **{a: [f"{a}{n}" for b, n in own if b == a] for a in "abc"}) for own in inventory]
    held = [{f"{a}{n}" for a, n in own} for own in inventory]
    counts = {v: n for v, n in Counter(v for own in held for v in own).items() if n >= min_count}
    pairs = Counter(pair for own in held for pair in permutations(own & counts.keys(), 2))
    pairs = {pair: n for pair, n in pairs.items() if n >= min_edge_count}

    nodes, edges, *_ = counted(rows, min_count=min_count, min_edge_count=min_edge_count)
    with TemporaryDirectory() as folder:
        graph = Stored(folder, nodes, edges)
        found = select(graph, "SELECT ?v ?n { [] a kg:AspectValue ; skos:prefLabel ?v ; kg:count ?n }")
        assert {value: int(n) for value, n in found} == counts
        found = {
            (a, b): (int(n), float(weight), float(back)) for a, b, n, weight, back in select(graph, EDGES)
        }
        assert found == {(a, b): (n, n / counts[a], n / counts[b]) for (a, b), n in pairs.items()}

        chosen = data.draw(st.sets(st.sampled_from(sorted(counts)), min_size=1)) if counts else set()
        scores = Counter()
        for (a, b), n in pairs.items():
            if a in chosen and b not in chosen:
                scores[b] += (n / counts[a] + n / counts[b]) / 2 / len(chosen)
        best = best_neighbours(nodes, edges, [nodes.labels.index(v) for v in sorted(chosen)], 99)
        assert {nodes.labels[own.node]: own.score for own in best} == pytest.approx(dict(scores))
        assert [round(own.score, 9) for own in best] == sorted(
            (round(s, 9) for s in scores.values()), reverse=True
        )


def test_a_large_category_is_thinned_unless_a_threshold_is_given(monkeypatch):
    monkeypatch.setattr(pruning, "MOST_PAIRS", 100)
    sheet = listing("x", Brand="Acme", **{f"Spec{n}": "on" for n in range(40)})
    rows = [sheet, *[listing("x", Brand="Acme", Color="Red")] * 2]
    (_, whole, *_), (nodes, thinned, *_) = counted(rows, min_edge_count=1), counted(rows)
    assert (whole.counts.nnz, whole.pruned) == (41 * 40 + 2, False)
    assert thinned.pruned
    assert thinned.counts.nnz < whole.counts.nnz / 5
    assert (thinned.counts != thinned.counts.T).nnz == 0
    assert thinned.counts[nodes.labels.index("Acme")].nnz == 41
