"""How often a form in a title really was each node that it may name."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from kgrag.arrays import Bools, Floats, Ints, cells, expand
from kgrag.graph.model import Nodes, Sample
from kgrag.linking.lexicon import Lexicon
from kgrag.linking.reading import Batch


class Place(IntEnum):
    """Where a match stands. "iPhone 15" means one thing alone, and another inside "iPhone 15 Pro"."""

    ALONE = 0
    NESTED = 1
    FOREIGN = 2


CURATORS_WORD = 100
"""An alias that a curator gives counts as having been right in this many titles."""
_PRIOR = np.array([0.8, 0.1, 0.05], np.float32)


@dataclass(frozen=True)
class Mentions:
    """One row for each sense of each match in a batch."""

    text: Ints
    start: Ints
    stop: Ints
    sense: Ints
    node: Ints
    place: Ints


def find_mentions(batch: Batch, lexicon: Lexicon, usable: Bools) -> Mentions:
    """The mentions of the nodes that are `usable`."""
    match, sense = expand(lexicon.senses.indptr, batch.match_forms)
    kept = usable[lexicon.senses.indices[sense]]
    match, sense = match[kept], sense[kept]
    order = np.lexsort((-batch.match_stops[match], batch.match_starts[match]))
    match, sense = match[order], sense[order]
    start, stop = batch.match_starts[match], batch.match_stops[match]
    # In this order a match is nested if an earlier one reaches as far. Senses of one match go together.
    first = np.diff(match, prepend=-1) != 0
    reach = np.maximum.accumulate(np.concatenate([[0], stop]))[:-1]
    nested = (reach >= stop)[first][np.cumsum(first) - 1]
    place = np.where(batch.foreign[start], Place.FOREIGN, nested.astype(np.intp))
    return Mentions(batch.match_texts[match], start, stop, sense, lexicon.senses.indices[sense], place)


@dataclass(frozen=True)
class Reliability:
    """Counts of titles, by sense and place."""

    seen: Floats
    given: Floats
    """Of those seen, the ones whose listing gives the node's aspect."""
    right: Floats
    """Of those, the ones whose listing has the node."""

    def precision(self, mentions: Mentions) -> Floats:
        """The chance that each mention is right, if the listing gives that aspect."""
        at = mentions.sense, mentions.place
        return np.asarray((self.right[at] + _PRIOR[mentions.place]) / (self.given[at] + 1))

    def rate(self, mentions: Mentions) -> Floats:
        """The chance that the listing has each mentioned node."""
        at = mentions.sense, mentions.place
        return np.asarray((self.right[at] + _PRIOR[mentions.place]) / (self.seen[at] + 1))


def count_mentions(mentions: Mentions, lexicon: Lexicon, nodes: Nodes, sample: Sample) -> Reliability:
    """Check the mentions in a sample's titles against its listings."""
    slots, size = mentions.sense * len(Place) + mentions.place, lexicon.senses.nnz * len(Place)
    given = cells(sample.aspects, mentions.text, nodes.aspects[mentions.node])
    right = cells(sample.nodes, mentions.text, mentions.node)
    counts = np.array([np.bincount(slots, weights, size) for weights in (None, given, right)], np.float32)
    counts = counts.reshape(3, -1, len(Place))
    counts[:, lexicon.vouched(nodes), Place.ALONE] = CURATORS_WORD
    return Reliability(*counts)
