"""Finds the parts of a search query that can be replaced, including values that the shop does not carry."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from kgrag.arrays import cells, row
from kgrag.linking.linker import Linker
from kgrag.linking.reading import Batch, Reading
from kgrag.ranking.evidence import Evidence
from kgrag.ranking.tagger import Tagger
from kgrag.text.inflection import name_words
from kgrag.text.keys import key

COMMON_WORD = 0.01
"""A word in this share of the titles is how the category talks, not a value that it lacks."""


@dataclass(frozen=True)
class Slot:
    """The words from `start` up to `stop` give an aspect's value. It has no node if the shop lacks it."""

    aspect: int
    node: int | None
    key: str
    start: int
    stop: int


class SlotFinder:
    """Finds slots in the queries of one category."""

    def __init__(self, evidence: Evidence, linker: Linker, tagger: Tagger) -> None:
        self._evidence, self._linker, self._tagger = evidence, linker, tagger
        self._name = name_words(evidence.nodes.category)
        self._is_common = evidence.lexicon.word_counts >= max(3, COMMON_WORD * len(evidence.sample))

    def slots(self, reading: Reading, known: Sequence[int], wanted: Sequence[int]) -> list[Slot]:
        """The linked values, and the unlinked words that stand for a `wanted` aspect or a new name."""
        nodes, words = self._evidence.nodes, reading.tokens.words
        slots = [
            Slot(int(nodes.aspects[link.node]), link.node, nodes.keys[link.node], link.start, link.stop)
            for link in self._linker.link(reading, known, wanted)
            if not self._name.issuperset(words[link.start : link.stop])
        ]
        slots = [self._with_product_line(slot, slots, reading) for slot in slots]
        if not self.recognises(reading) and not slots and not wanted:
            return []
        unfilled = [
            aspect for aspect in wanted or self._brand_like() if all(s.aspect != aspect for s in slots)
        ]
        for aspect in unfilled:
            implied = not wanted and any(self._evidence.is_identity[slot.aspect] for slot in slots)
            if not implied and (absent := self._absent(reading, aspect, slots)):
                slots.append(absent)
        return slots

    def recognises(self, reading: Reading) -> bool:
        """Whether the query has the category's name, or any word that is common in it."""
        common = any(word >= 0 and self._is_common[word] for word in reading.word_ids)
        return common or not self._name.isdisjoint(reading.tokens.words)

    def reluctance(self, slot: Slot) -> tuple[bool, float]:
        """Sorts first the value to give up first: a name before a size, and the scarcest of them."""
        is_name = self._evidence.is_identity[slot.aspect]
        return not is_name, 0 if slot.node is None else self._evidence.nodes.counts[slot.node]

    def _brand_like(self) -> list[int]:
        """The broadest aspect that names products, which is what a shopper's unknown word usually is."""
        traits = self._evidence.aspect_traits
        scores = self._evidence.is_identity * traits["usually_given"] ** 2 * np.sqrt(traits["concentration"])
        return [int(np.argmax(scores))] if scores.any() else []

    def _absent(self, reading: Reading, aspect: int, slots: list[Slot]) -> Slot | None:
        """The run of strange words that looks most like a value of the aspect."""
        tokens = reading.tokens
        taken = {at for slot in slots for at in range(slot.start, slot.stop)}.union(reading.foreign)
        taken |= {at for found in self._evidence.curation.query_words.find(tokens) for at in range(*found)}
        strange = [
            at not in taken
            and word not in self._name
            and not (
                word.isalpha()
                and number >= 0
                and self._is_common[number]
                and tokens.is_whole(at, at + 1)
                and not tokens.words[at - 1].isdigit()
            )
            for at, (word, number) in enumerate(zip(tokens.words, reading.word_ids, strict=True))
        ]
        runs = [
            list(run) for is_strange, run in groupby(range(len(tokens)), strange.__getitem__) if is_strange
        ]
        if not runs:
            return None
        tags = self._tagger.tag([tokens], self._evidence.nodes)
        own = tags.aspect == aspect
        run = max(
            runs, key=lambda run: tags.chance[own & (tags.start <= run[-1]) & (tags.stop > run[0])].sum()
        )
        return Slot(aspect, None, key(tokens.quote(run[0], run[-1] + 1)), run[0], run[-1] + 1)

    def _with_product_line(self, slot: Slot, slots: list[Slot], reading: Reading) -> Slot:
        """The "iphone" of "apple iphone" goes with the brand, since no other brand has one."""
        index, sample = self._evidence.index, self._evidence.sample
        terms, stop = index.terms_of(Batch([reading]))[0], slot.stop
        while stop < len(terms) and terms[stop] >= 0 and all(other.start != stop for other in slots):
            listings = row(index.postings, int(terms[stop]))[0]
            has = cells(sample.nodes, listings, np.full(len(listings), slot.node))
            is_own = has.mean() > 0.95 and len(listings) >= 5 and reading.tokens.words[stop] not in self._name
            if not (
                is_own and self._evidence.is_identity[slot.aspect] and reading.tokens.is_whole(stop, stop + 1)
            ):
                break
            stop += 1
        return replace(slot, stop=stop)
