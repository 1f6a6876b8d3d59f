"""The rules that extraction keeps whatever the statistics say."""

from collections.abc import Sequence

import numpy as np

from kgrag.arrays import Bools, Floats, Ints, cells, expand, highest, ranges, ranks
from kgrag.linking.mentions import Place
from kgrag.ranking.clues import Clues
from kgrag.ranking.evidence import Evidence
from kgrag.ranking.features import Table
from kgrag.tasks.subject import Subject
from kgrag.text.inflection import name_words

CLEARLY_STATED = 0.6
CLEARLY_TAGGED = 0.7
FAMILIAR_COSINE = 0.35
SELLS_ACCESSORIES = 0.05
WELL_KNOWN = 3
"""Listings of a brand or model, after which a name that none of them has is not its own."""
SURE_OF_THE_NEW = 0.8


class Guards:
    """Holds the candidates of one batch to the rules."""

    def __init__(self, evidence: Evidence, clues: Clues, table: Table, subjects: Sequence[Subject]) -> None:
        self._evidence, self._clues, self._table, self._subjects = evidence, clues, table, subjects
        self._candidates, self._stated = table.candidates, table.start >= 0
        marks = np.concatenate([[0], np.cumsum(clues.batch.foreign)])
        self._in_own_words = self._stated & (marks[table.stop] == marks[table.start])
        self._fits_another = np.diff(marks[clues.batch.offsets]) > 0
        self._is_name = evidence.is_identity[table.candidates.aspect]
        self._name_anchors = evidence.is_identity[evidence.nodes.aspects[clues.anchors.node]]
        self._names_product = self._by_text(clues.anchors.text, self._name_anchors) > 0

    def apply(self, confidence: Floats) -> Floats:
        """The ranker's confidences, less what a rule forbids."""
        is_linked = self._stated & self._candidates.is_node
        forbidden = self._of_another_product() | self._given_by_seller() | self._of_another_maker()
        forbidden |= ~self._stated & self._evidence.is_item[self._candidates.aspect]
        forbidden |= self._against_curation()
        forbidden |= ~is_linked & ~self._is_familiar()[self._candidates.text]
        clarity = self._clarity(confidence) * ~forbidden
        return self._allowing_for_new_names(self._uncontradicted(confidence * ~forbidden, clarity), clarity)

    def _of_another_product(self) -> Bools:
        """ "Case for iPhone 15" is not made by Apple, and what holds of phones does not hold of it."""
        is_stranger = ~self._names_product & (self._evidence.index.accessory_share < SELLS_ACCESSORIES)
        text = self._candidates.text
        return np.asarray(
            ~self._in_own_words & self._fits_another[text] & (self._is_name | is_stranger[text])
        )

    def _against_curation(self) -> Bools:
        """What is never to be inferred, and new values that are ignored or outside a closed list.

        Where a title states such a value, no other is inferred in its place.
        """
        nodes, candidates = self._evidence.nodes, self._candidates
        forbidden = ~self._stated & nodes.rules.never_inferred[candidates.aspect]
        for at in np.flatnonzero(~candidates.is_node) if nodes.rules else ():
            label = candidates.new_labels[candidates.value[at] - len(nodes)]
            forbidden[at] |= not nodes.admits(nodes.aspect_labels[candidates.aspect[at]], label)
        for aspect, values in nodes.unwanted.items():
            states_one = np.array([any(values.find(subject.reading.tokens)) for subject in self._subjects])
            forbidden |= ~self._stated & (candidates.aspect == aspect) & states_one[candidates.text]
        return forbidden

    def _given_by_seller(self) -> Bools:
        given = np.zeros(len(self._candidates), bool)
        for text, subject in enumerate(self._subjects):
            if aspects := [known.aspect for known in subject.given if known.aspect is not None]:
                given |= (self._candidates.text == text) & np.isin(self._candidates.aspect, aspects)
        return given

    def _of_another_maker(self) -> Bools:
        """Inferred names that no listing has together with a name in the text."""
        anchors, counts, candidates = self._clues.anchors, self._evidence.statistics, self._candidates
        inferred = np.flatnonzero(self._is_name & ~self._stated)
        bounds = np.searchsorted(anchors.text, np.arange(len(self._subjects) + 1))
        owner, at = expand(bounds, candidates.text[inferred])
        anchor, inferred_row = anchors.node[at], inferred[owner]
        is_telling = self._name_anchors[at] & (anchors.trust[at] >= 0.8)
        is_telling &= self._evidence.nodes.aspects[anchor] != candidates.aspect[inferred_row]
        is_telling &= cells(counts.given, anchor, candidates.aspect[inferred_row]) >= WELL_KNOWN
        never = is_telling & (cells(counts.together, anchor, candidates.node[inferred_row]) == 0)
        return np.asarray(highest(inferred_row, never, len(candidates)) > 0)

    def _is_familiar(self) -> Bools:
        """For each text, whether it is about this kind of product at all. One known word is not enough."""
        clues, batch, name = self._clues, self._clues.batch, name_words(self._evidence.nodes.category)
        words = np.diff(batch.offsets)
        seen = self._by_text(batch.word_texts, self._evidence.lexicon.titles_with[batch.words] > 0)
        spotted = clues.tags.by_rule & ~self._evidence.is_identity[clues.tags.aspect]
        values = self._by_text(clues.anchors.text, 1) + self._by_text(clues.tags.text, spotted)
        signs = values + (2 * seen >= words) + (seen >= 4) + 2 * (clues.cosines[:, 0] >= FAMILIAR_COSINE)
        signs += self._names_product & (3 * seen > words)
        signs += [not name.isdisjoint(reading.tokens.words) for reading in batch.readings]
        return np.asarray(signs >= np.where((values > 0) | (words > 5), 2, 3))

    def _clarity(self, confidence: Floats) -> Floats:
        """How clearly the text states each candidate, whether or not such a product was ever listed."""
        columns = self._table.by_value
        is_proven = (columns["place"] == Place.ALONE + 1) & (columns["sightings"] > 2)
        is_tagged = (columns["tagged"] >= CLEARLY_TAGGED) & (columns["rival_rate"] < 0.3)
        if_new = np.maximum(columns["by_rule"], columns["tagged"] * is_tagged)
        by_itself = np.where(self._candidates.is_node, columns["precision"] * is_proven, if_new)
        return np.asarray(np.maximum(by_itself, confidence) * self._in_own_words)

    def _uncontradicted(self, confidence: Floats, clarity: Floats) -> Floats:
        """Where the text clearly states a single-valued aspect, the belief in other values goes to that one.

        A value that has the stated words is no contradiction but a refinement, as "16.1 MP" is of "16 MP".
        """
        table, candidates, (first, slot) = self._table, self._candidates, self._candidates.slots
        takes_one = self._evidence.nodes.single_valued[candidates.aspect]
        best = ranks(slot, (clarity >= CLEARLY_STATED) * (1 + confidence + clarity)) == 0
        clear = np.flatnonzero(best & (clarity >= CLEARLY_STATED) & takes_one)
        claim = np.full(len(first), -1)
        claim[slot[clear]] = clear

        rivals = np.flatnonzero((claim[slot] >= 0) & ~self._stated)
        owner, position = ranges(table.start[claim[slot[rivals]]], table.stop[claim[slot[rivals]]])
        words = self._clues.batch.words[position]
        has = cells(self._evidence.lexicon.label_words, candidates.node[rivals][owner], np.maximum(words, 0))
        rivals = rivals[highest(owner, (has == 0) | (words < 0), len(rivals)) > 0]

        freed = np.bincount(slot[rivals], confidence[rivals], len(first))
        confidence[clear] = np.minimum(confidence[clear] + freed[slot[clear]], clarity[clear])
        confidence[rivals] = 0
        # The ranker has seldom or never seen a spotted value, so its doubt of one means little.
        is_evident = (table.by_value["by_rule"][clear] > 0) & ~self._evidence.is_rare[
            candidates.aspect[clear]
        ]
        # Nor may an odd pairing talk it out of words that have nearly always meant this value, and no other.
        by_value = {name: table.by_value[name][clear] for name in ("precision", "sightings", "rival_rate")}
        is_evident |= (
            (by_value["precision"] >= 0.95) & (by_value["sightings"] >= 10) & (by_value["rival_rate"] < 0.3)
        )
        is_alone = np.bincount(slot, confidence, len(first))[slot[clear]] - confidence[clear] < 0.2
        confidence[clear] = np.maximum(confidence[clear], CLEARLY_STATED * (is_evident & is_alone))
        return confidence

    def _allowing_for_new_names(self, confidence: Floats, clarity: Floats) -> Floats:
        """A new brand has no known model, and nothing inferred of it is sure. Nor is a new size's model."""
        breadth, candidates = self._evidence.breadth, self._candidates
        is_unlisted = ~candidates.is_node | (self._evidence.nodes.counts[candidates.node] == 0)
        is_new = is_unlisted & (clarity >= CLEARLY_STATED) & (confidence >= 0.3)
        broadest = highest(candidates.text, breadth[candidates.aspect] * is_new, len(self._subjects))
        for text, subject in enumerate(self._subjects):
            given = (
                known.aspect for known in subject.given if known.node is None and known.aspect is not None
            )
            broadest[text] = max([broadest[text], *breadth[list(given)]])
        broadest = broadest[candidates.text]
        ceiling = np.where((broadest > 0) & (broadest >= np.float32(breadth.max())), SURE_OF_THE_NEW, 1)
        is_variant = self._by_text(candidates.text, is_new & (self._table.by_value["by_rule"] > 0)) > 0
        ceiling[
            is_variant[candidates.text] & self._is_name & (breadth[candidates.aspect] < breadth.max())
        ] = SURE_OF_THE_NEW
        is_declared = self._by_text(candidates.text, is_new & candidates.is_node) > 0
        ceiling[is_declared[candidates.text]] = SURE_OF_THE_NEW
        ceiling *= ~(self._is_name & (breadth[candidates.aspect] < broadest))
        return np.where(self._stated, confidence, np.minimum(confidence, ceiling))

    def _by_text(self, texts: Ints, amounts: Bools | int) -> Floats:
        return np.bincount(texts, np.broadcast_to(amounts, texts.shape), len(self._subjects)).astype(
            np.float32
        )
