"""Finds the listings that a seller's query could be about."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kgrag.arrays import Bools, Floats, Ints, cells, row, top
from kgrag.linking.reading import Batch, Reading
from kgrag.ranking.evidence import Evidence

SHORTLIST = 120
PAIR_WEIGHT = 0.12
SHARPNESS = 1.0
FIRST_WORD = 1.3
CONFLICT = 0.3
BACKOFF = 3.0


@dataclass(frozen=True)
class Precedents:
    """Listings of the sample, the likeliest first."""

    listings: Ints
    weights: Floats
    complete: Bools
    """Whether the listing has every word or value of the input."""
    agrees: Bools
    """Whether it has no other value in place of one of the input's."""


def find_precedents(evidence: Evidence, reading: Reading, spans: dict[int, range]) -> Precedents:
    """Weigh each listing by how little of the query it lacks. `spans` has the words of each given node.

    A listing has a word if its title does, or if it has the value that the word names.
    """
    index, size = evidence.index, len(evidence.sample)
    word_terms, pair_terms = index.terms_of(Batch([reading]))
    has_node = {node: evidence.holders.having([node]) for node in spans}
    lacking = np.zeros(size, np.float32)
    found = np.zeros(size, bool)
    for at, term in enumerate(word_terms.tolist()):
        has = np.zeros(size, bool)
        if term >= 0:
            has[row(index.postings, term)[0]] = True
        for node, span in spans.items():
            if at in span:
                has |= has_node[node]
        found |= has
        weight = index.weights[term] if term >= 0 else np.float32(1)
        lacking += ~has * weight * np.float32(1 if at else FIRST_WORD)
    for node, span in spans.items():
        if not span:
            found |= has_node[node]
            lacking += ~has_node[node] * np.float32(2)
    cost = lacking.copy()
    for term in pair_terms.tolist():
        cost[row(index.postings, term)[0]] -= PAIR_WEIGHT * index.weights[term]

    # Ties are spread evenly over the inventory, which is often sorted by brand or date.
    spread = (np.arange(size) * 0.618034 % 1).astype(np.float32) * 1e-3
    listings = top((cost.max(initial=0) + 1 - cost + spread) * found, SHORTLIST)
    conflicts = _conflicts(evidence, listings, list(spans))
    weights = np.exp(-SHARPNESS * (cost[listings] - cost[listings[:1]])) * np.where(
        conflicts * (lacking[listings] == 0), CONFLICT, 1
    )
    order = np.argsort(-weights, kind="stable")
    listings, weights, conflicts = listings[order], weights[order], conflicts[order]
    # A few close listings could all be odd, so the rest together always keep some say.
    rest = weights < weights[:1] * 0.1
    if rest.any() and 0 < weights[rest].sum() < BACKOFF * weights[0]:
        weights[rest] = np.minimum(
            weights[rest] * BACKOFF * weights[0] / weights[rest].sum(), weights[0] * 0.3
        )
    return Precedents(listings, weights, lacking[listings] == 0, conflicts == 0)


def _conflicts(evidence: Evidence, listings: Ints, nodes: Sequence[int]) -> Floats:
    """How many of the nodes each listing has another value in place of."""
    rows, node = np.repeat(listings, len(nodes)), np.tile(np.array(nodes, np.intp), len(listings))
    aspect = evidence.nodes.aspects[node]
    differs = cells(evidence.sample.aspects, rows, aspect) - cells(evidence.sample.nodes, rows, node)
    return np.asarray(
        (differs * evidence.nodes.single_valued[aspect]).reshape(len(listings), len(nodes)).sum(axis=1)
    )
