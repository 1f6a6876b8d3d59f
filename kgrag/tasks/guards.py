"""The rules that extraction keeps whatever the statistics say."""

import numpy as np

from kgrag.arrays import Bools, Floats, cells, expand, highest, ranks
from kgrag.linking.mentions import Place
from kgrag.ranking.clues import Clues
from kgrag.ranking.evidence import Evidence
from kgrag.ranking.features import Table

CLEARLY_STATED = 0.6
FAMILIAR_COSINE = 0.35
FAMILIAR_SHARE = 0.5


def familiar(evidence: Evidence, clues: Clues) -> Bools:
    """For each text, whether it is about this kind of product at all. One colour word is not enough."""
    batch, anchors, size = clues.batch, clues.anchors, len(clues.batch)
    words = np.diff(batch.offsets)
    seen = (batch.words >= 0) & (evidence.lexicon.word_counts[batch.words] > 0)
    share = np.bincount(batch.word_texts, seen, size) / np.maximum(words, 1)
    names_product = (
        np.bincount(anchors.text, evidence.is_identity[evidence.nodes.aspects[anchors.node]], size) > 0
    )
    linked = np.bincount(anchors.text, minlength=size)
    signs = (
        linked
        + (share >= FAMILIAR_SHARE)
        + (words * share >= 4)
        + 2 * (clues.cosines[:, 0] >= FAMILIAR_COSINE)
    )
    return np.asarray(
        names_product | ((signs >= 2) & (linked > 0)) | (signs >= 3) | ((signs >= 2) & (words > 5))
    )


def permitted(evidence: Evidence, clues: Clues, table: Table, confidence: Floats) -> Bools:
    """For each candidate, whether no rule forbids it."""
    candidates, batch, stated = table.candidates, clues.batch, table.start >= 0
    about_another = np.bincount(batch.word_texts, batch.foreign, len(batch))[candidates.text] > 0
    marks = np.concatenate([[0], np.cumsum(batch.foreign)])
    in_phrase = stated & (marks[table.stop] > marks[table.start])
    own_words = stated & ~in_phrase
    # "Case for iPhone 15" is not made by Apple, and nothing else about an iPhone holds of it.
    not_own = evidence.is_identity[candidates.aspect] & about_another & ~own_words
    borrowed = evidence.is_item[candidates.aspect] & ~stated
    unfounded = about_another & ~stated & (table.anchor < 0)
    return np.asarray(
        ~(not_own | borrowed | unfounded | _contradicts(evidence, table, confidence, own_words))
    )


def _contradicts(evidence: Evidence, table: Table, confidence: Floats, own_words: Bools) -> Bools:
    """Inferred values of a single-valued aspect for which the title clearly states another.

    A value that has the stated one's words refines it, as "16.1 MP" does "16 MP".
    """
    candidates, columns, (first, slot) = table.candidates, table.by_value, table.candidates.slots
    by_itself = np.where(columns["place"] == Place.ALONE + 1, columns["precision"], 0) * (
        columns["sightings"] > 2
    )
    clarity = np.maximum(by_itself, confidence) * own_words
    clear = np.flatnonzero((ranks(slot, clarity) == 0) & (clarity >= CLEARLY_STATED))
    claim = np.full(len(first), -1)
    claim[slot[clear]] = clear
    rivals = np.flatnonzero(
        (claim[slot] >= 0) & (table.start < 0) & evidence.nodes.single_valued[candidates.aspect]
    )
    claims, words = claim[slot[rivals]], evidence.lexicon.label_words
    owner, position = expand(words.indptr, candidates.node[claims])
    lacking = cells(words, candidates.node[rivals][owner], words.indices[position]) == 0
    contradicts = np.zeros(len(candidates), bool)
    contradicts[rivals] = (highest(owner, lacking, len(rivals)) > 0) | ~candidates.is_node[claims]
    return contradicts
