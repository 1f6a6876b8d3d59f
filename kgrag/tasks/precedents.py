"""Finds the listings that a seller's query could be about."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kgrag.arrays import Bools, Floats, Ints, cells, row, top
from kgrag.linking.reading import Batch, Reading
from kgrag.ranking.evidence import Evidence

SHORTLIST = 120
PAIR_WEIGHT = 0.12
"""Of a pair's IDF, in favour of a title that has the two words side by side."""
FIRST_WORD = 1.3
CONFLICT = 0.3
"""Scales a listing that has the query's words in another value, as "iPhone 15 Pro" has "iPhone 15"."""
BACKOFF = 3.0
"""A few close listings could all be odd, so the rest together count as this many."""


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
    """Weigh each listing by how little of the query it lacks. `spans` has the words of each given node."""
    word_terms, pair_terms = evidence.index.terms_of(Batch([reading]))
    lacking, has_any = _lacking(evidence, word_terms, spans)
    cost = lacking.copy()
    for term in pair_terms.tolist():
        cost[row(evidence.index.postings, term)[0]] -= PAIR_WEIGHT * evidence.index.weights[term]

    # Ties are spread evenly over the inventory, which is often sorted by brand or date.
    spread = (np.arange(len(cost)) * 0.618034 % 1).astype(np.float32) * 1e-3
    listings = top((cost.max(initial=0) + 1 - cost + spread) * has_any, SHORTLIST)
    complete, agrees = lacking[listings] == 0, _conflicts(evidence, listings, list(spans)) == 0
    weights = np.exp(cost[listings[:1]] - cost[listings]) * np.where(complete & ~agrees, CONFLICT, 1)
    best = weights.max(initial=0)
    rest = weights < 0.1 * best
    order = np.argsort(-weights, kind="stable")
    if 0 < weights[rest].sum() < BACKOFF * best:
        weights[rest] = np.minimum(weights[rest] * BACKOFF * best / weights[rest].sum(), 0.3 * best)
    return Precedents(listings[order], weights[order], complete[order], agrees[order])


def _lacking(evidence: Evidence, word_terms: Ints, spans: dict[int, range]) -> tuple[Floats, Bools]:
    """For each listing, the IDF of the input that it lacks, and whether it has any of it.

    A listing has a word if its title does, or if it has the value that the word names.
    """
    index, size = evidence.index, len(evidence.sample)
    has_node = {node: evidence.holders.having([node]) for node in spans}
    parts = [(has_node[node], np.float32(2)) for node, span in spans.items() if not span]
    for at, term in enumerate(word_terms.tolist()):
        has = np.zeros(size, bool)
        if term >= 0:
            has[row(index.postings, term)[0]] = True
        for node in (node for node, span in spans.items() if at in span):
            has |= has_node[node]
        parts.append((has, np.float32(index.weights[term] if term >= 0 else 1) * (1 if at else FIRST_WORD)))
    lacking, has_any = np.zeros(size, np.float32), np.zeros(size, bool)
    for has, weight in parts:
        lacking += ~has * weight
        has_any |= has
    return lacking, has_any


def _conflicts(evidence: Evidence, listings: Ints, nodes: Sequence[int]) -> Floats:
    """How many of the nodes each listing has another value in place of."""
    rows, node = np.repeat(listings, len(nodes)), np.tile(np.array(nodes, np.intp), len(listings))
    aspect = evidence.nodes.aspects[node]
    differs = cells(evidence.sample.aspects, rows, aspect) - cells(evidence.sample.nodes, rows, node)
    return np.asarray(
        (differs * evidence.nodes.single_valued[aspect]).reshape(len(listings), len(nodes)).sum(axis=1)
    )
