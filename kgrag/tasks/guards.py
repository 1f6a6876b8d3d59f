"""The rules that extraction keeps whatever the statistics say."""

import numpy as np

from kgrag.arrays import Bools, Floats, cells, ranges, ranks
from kgrag.linking.mentions import Place
from kgrag.ranking.clues import Clues
from kgrag.ranking.evidence import Evidence
from kgrag.ranking.features import Table
from kgrag.text.inflection import name_words

CLEARLY_STATED = 0.6
FAMILIAR_COSINE = 0.35
FAMILIAR_SHARE = 0.5
SELLS_ACCESSORIES = 0.05


def guarded(evidence: Evidence, clues: Clues, table: Table, confidence: Floats) -> Floats:
    """The ranker's confidences, less those that a rule forbids."""
    candidates, batch, anchors, stated = table.candidates, clues.batch, clues.anchors, table.start >= 0
    is_name = evidence.is_identity[evidence.nodes.aspects[anchors.node]]
    names_product = np.bincount(anchors.text, is_name, len(batch)) > 0
    marks = np.concatenate([[0], np.cumsum(batch.foreign)])
    in_own_words = stated & (marks[table.stop] == marks[table.start])

    # "Case for iPhone 15" is not made by Apple, and what holds of phones does not hold of it.
    fits_another = np.diff(marks[batch.offsets]) > 0
    is_stranger = fits_another & ~names_product & (evidence.index.accessory_share < SELLS_ACCESSORIES)
    forbidden = ~in_own_words & (fits_another[candidates.text] & evidence.is_identity[candidates.aspect])
    forbidden |= ~in_own_words & is_stranger[candidates.text]
    forbidden |= ~stated & evidence.is_item[candidates.aspect]
    forbidden |= ~(names_product | _is_familiar(evidence, clues))[candidates.text]
    return _uncontradicted(evidence, clues, table, confidence * ~forbidden, in_own_words & ~forbidden)


def _is_familiar(evidence: Evidence, clues: Clues) -> Bools:
    """For each text, whether it is about this kind of product at all. One colour word is not enough."""
    batch, words = clues.batch, np.diff(clues.batch.offsets)
    in_titles = np.append(evidence.lexicon.word_counts, 0)[batch.words] > 0
    seen = np.bincount(batch.word_texts, in_titles, len(batch))
    linked = np.bincount(clues.anchors.text, minlength=len(batch))
    signs = (
        linked + (seen >= FAMILIAR_SHARE * words) + (seen >= 4) + 2 * (clues.cosines[:, 0] >= FAMILIAR_COSINE)
    )
    name = name_words(evidence.nodes.category)
    signs += [not name.isdisjoint(reading.tokens.words) for reading in batch.readings]
    return np.asarray(signs >= np.where((linked > 0) | (words > 5), 2, 3))


def _uncontradicted(
    evidence: Evidence, clues: Clues, table: Table, confidence: Floats, in_own_words: Bools
) -> Floats:
    """Where the title clearly states a single-valued aspect, the belief in other values goes to that one.

    A value that has the stated words is no contradiction but a refinement, as "16.1 MP" is of "16 MP".
    """
    candidates, columns, (first, slot) = table.candidates, table.by_value, table.candidates.slots
    is_proven = (columns["place"] == Place.ALONE + 1) & (columns["sightings"] > 2)
    by_itself = np.where(candidates.is_node, columns["precision"] * is_proven, columns["quantity"])
    clarity = (
        np.maximum(by_itself, confidence) * in_own_words * evidence.nodes.single_valued[candidates.aspect]
    )
    clear = np.flatnonzero((ranks(slot, clarity) == 0) & (clarity >= CLEARLY_STATED))
    claim = np.full(len(first), -1)
    claim[slot[clear]] = clear

    rivals = np.flatnonzero((claim[slot] >= 0) & (table.start < 0))
    owner, position = ranges(table.start[claim[slot[rivals]]], table.stop[claim[slot[rivals]]])
    words = clues.batch.words[position]
    known = words >= 0
    shared = cells(evidence.lexicon.label_words, candidates.node[rivals][owner[known]], words[known])
    rivals = rivals[
        np.bincount(owner[known], shared, len(rivals)) < np.bincount(owner, minlength=len(rivals))
    ]

    confidence = confidence.copy()
    freed = np.bincount(slot[rivals], confidence[rivals], len(first))
    confidence[clear] = np.minimum(confidence[clear] + freed[slot[clear]], clarity[clear])
    confidence[rivals] = 0
    return confidence
