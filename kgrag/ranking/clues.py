"""Consults the evidence about a batch of texts. Each source puts values forward, with its own measures."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kgrag.arrays import Floats, Ints, Sparse, cells, highest, ranks
from kgrag.linking.mentions import Mentions, Place, find_mentions
from kgrag.linking.reading import Batch
from kgrag.ranking.evidence import Evidence
from kgrag.ranking.tagger import Tagger, Tags
from kgrag.ranking.terms import nearest

NEIGHBOURS = 40
MOST_ANCHORS = 8
ANCHOR_PRECISION = 0.4


@dataclass(frozen=True)
class Anchors:
    """The nodes that each text very likely has, sorted by text."""

    text: Ints
    node: Ints
    trust: Floats


@dataclass(frozen=True)
class Clues:
    """What each source says of a batch."""

    batch: Batch
    mentions: Mentions
    anchors: Anchors
    tags: Tags
    neighbours: Ints
    """Text by rank: the listings with the most similar titles."""
    cosines: Floats
    agreement: Floats
    """Text by rank: the anchors that the listing has, less those that it contradicts."""
    terms: Sparse
    """Text by term."""


def consult(evidence: Evidence, tagger: Tagger, batch: Batch, known: Sequence[Sequence[int]]) -> Clues:
    """`known` has the nodes that each item is known to have."""
    mentions = find_mentions(batch, evidence.lexicon, evidence.linkable)
    anchors = _anchors(evidence, mentions, known)
    terms = evidence.index.vectors(batch)
    similarities = evidence.index.similarities(terms)
    for text, nodes in enumerate(known):
        if nodes:  # the seller's own values count as much as a whole title
            has = evidence.sample.nodes[:, list(nodes)].sum(axis=1) / len(nodes)
            similarities[text] = (similarities[text] + 0.3 * has) / 1.3 * (0.5 + 0.5 * has)
    neighbours, cosines = nearest(similarities, NEIGHBOURS)
    tags = tagger.tag([reading.tokens for reading in batch.readings], evidence.nodes)
    tags = tags.with_spots(evidence.spotter.spot(batch))
    return Clues(
        batch, mentions, anchors, tags, neighbours, cosines, _agreement(evidence, anchors, neighbours), terms
    )


def _anchors(evidence: Evidence, mentions: Mentions, known: Sequence[Sequence[int]]) -> Anchors:
    precision, rate = evidence.reliability.precision(mentions), evidence.reliability.rate(mentions)
    sure = (
        (precision >= ANCHOR_PRECISION) & (rate >= ANCHOR_PRECISION / 4) & (mentions.place != Place.FOREIGN)
    )
    given = np.array([(text, node) for text, nodes in enumerate(known) for node in nodes], np.intp).reshape(
        -1, 2
    )
    width = max(len(evidence.nodes), 1)
    pairs = np.append(mentions.text[sure] * width + mentions.node[sure], given[:, 0] * width + given[:, 1])
    pairs, which = np.unique(pairs, return_inverse=True)
    trust = highest(which, np.append(np.sqrt(precision * rate)[sure], np.ones(len(given))), len(pairs))
    text, node = np.divmod(pairs, width)
    kept = ranks(text, trust) < MOST_ANCHORS
    return Anchors(text[kept], node[kept], trust[kept])


def _agreement(evidence: Evidence, anchors: Anchors, neighbours: Ints) -> Floats:
    listings, node = neighbours[anchors.text].ravel(), anchors.node.repeat(NEIGHBOURS)
    aspect = evidence.nodes.aspects[node]
    has = cells(evidence.sample.nodes, listings, node)
    differs = (cells(evidence.sample.aspects, listings, aspect) - has) * evidence.nodes.single_valued[aspect]
    agreement = np.zeros(neighbours.shape, np.float32)
    np.add.at(agreement, anchors.text, (has - differs).reshape(-1, NEIGHBOURS) * anchors.trust[:, None])
    return agreement
