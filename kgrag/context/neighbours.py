"""The neighbours of the linked nodes, by the paper's score.

The edges are read from arrays that hold what queries/neighbours.rq fetches from the store.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kgrag.arrays import expand, top
from kgrag.graph.model import Edges, Nodes


class Scored(NamedTuple):
    """A neighbour, and its strongest edge from a linked node."""

    node: int
    score: float
    source: int
    listings: int


def best_neighbours(nodes: Nodes, edges: Edges, linked: Sequence[int], count: int) -> list[Scored]:
    """A neighbour's score is the mean, over the linked nodes, of its two weights with each."""
    if not linked or count <= 0:
        return []
    given = np.array(linked)
    owners, places = expand(edges.counts.indptr, given)
    sources, targets, listings = given[owners], edges.counts.indices[places], edges.counts.data[places]
    strengths = (listings / nodes.counts[sources] + listings / nodes.counts[targets]) / 2
    scores = np.bincount(targets, strengths, len(nodes)) / len(linked)
    scores[list(set(linked).union(*map(nodes.rules.excluded, linked)))] = 0
    best = top(scores.round(12), count)
    is_best = np.zeros(len(nodes), bool)
    is_best[best] = True
    kept = np.flatnonzero(is_best[targets])
    weakest_first = kept[np.argsort(-strengths[kept], kind="stable")[::-1]]
    strongest = dict(zip(targets[weakest_first].tolist(), weakest_first.tolist(), strict=True))
    chosen = [strongest[node] for node in best.tolist()]
    columns = (best, scores[best], sources[chosen], listings[chosen])
    return [Scored(*row) for row in zip(*(column.tolist() for column in columns), strict=True)]
