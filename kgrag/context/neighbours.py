"""The neighbours of the linked nodes, by the paper's score."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from kgrag.arrays import Floats, Ints, top
from kgrag.graph.model import Nodes
from kgrag.graph.store import GraphStore
from kgrag.ontology.iris import iri

CACHED_NODES = 8192


@dataclass(frozen=True)
class Scored:
    """A neighbour, and its strongest edge from a linked node."""

    node: int
    score: float
    source: int
    listings: int
    weight: float
    reverse_weight: float


class Neighbourhoods:
    """Fetches each node's edges with queries/neighbours.rq, and keeps them as arrays."""

    def __init__(self, store: GraphStore, nodes: Nodes, base: str) -> None:
        self._store, self._nodes, self._base = store, nodes, base
        self._numbers = {nodes.iri(base, node): node for node in range(len(nodes))}
        self._edges = lru_cache(CACHED_NODES)(self._fetch)

    def best(self, linked: Sequence[int], count: int) -> list[Scored]:
        """A neighbour's score is the mean, over the linked nodes, of its two weights with each."""
        if not linked or count <= 0:
            return []
        fetched = [self._edges(node) for node in linked]
        sources = np.repeat(linked, [len(targets) for targets, _ in fetched])
        targets, edges = (np.concatenate(part) for part in zip(*fetched, strict=True))
        strengths = (edges[:, 1] + edges[:, 2]) / 2
        scores = np.bincount(targets, strengths, len(self._nodes)) / len(linked)
        scores[list(linked)] = 0
        scored = []
        for node in top(scores.round(12), count).tolist():
            own = np.flatnonzero(targets == node)
            at = own[strengths[own].argmax()]
            listings, weight, reverse = edges[at].tolist()
            scored.append(Scored(node, float(scores[node]), int(sources[at]), int(listings), weight, reverse))
        return scored

    def _fetch(self, node: int) -> tuple[Ints, Floats]:
        """The targets, and for each the count, the weight and the reverse weight."""
        graph = iri(self._base, self._nodes.category_key)
        rows = [
            (
                self._numbers[row["neighbour"].value],
                row["listings"].value,
                row["outgoing"].value,
                row["incoming"].value,
            )
            for row in self._store.select("neighbours", graph, node=self._nodes.iri(self._base, node))
        ]
        table = np.array(rows, np.float64).reshape(-1, 4)
        return table[:, 0].astype(np.intp), table[:, 1:]
