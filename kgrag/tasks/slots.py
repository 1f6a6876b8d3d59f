"""Finds the values in a short query, including those that the shop does not carry."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from kgrag.arrays import Bools, cells, row
from kgrag.linking.linker import Link, Linker
from kgrag.linking.reading import Batch, Reading
from kgrag.ranking.evidence import Evidence
from kgrag.ranking.tagger import Tagger, Tags
from kgrag.text.inflection import name_words
from kgrag.text.keys import key

COMMON_WORD = 0.01
"""A word in this share of the titles is how the category talks, not a value that it lacks."""
LIKELY_VALUE = 0.5
LIKELY_CODE = 0.05
"""A model number typed in lower case hardly looks like one to the tagger."""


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
        counts = evidence.lexicon.titles_with
        self._is_common, self._is_seen = counts >= max(3, COMMON_WORD * len(evidence.sample)), counts > 0

    def slots(self, reading: Reading, known: Sequence[int], wanted: Sequence[int]) -> list[Slot]:
        """What a rewrite can replace. If no value of a `wanted` aspect links, strange words stand for it."""
        nodes, words = self._evidence.nodes, reading.tokens.words
        links = self._linker.link(reading, known, wanted)
        links = [link for link in links if not self._name.issuperset(words[link.start : link.stop])]
        if not links and not self.recognises(reading):
            return []
        slots = [Slot(int(nodes.aspects[k.node]), k.node, nodes.keys[k.node], k.start, k.stop) for k in links]
        slots = [self._with_product_line(slot, slots, reading) for slot in slots]
        return slots + self.absent(reading, links, wanted)

    def absent(self, reading: Reading, links: Sequence[Link], wanted: Sequence[int] = ()) -> list[Slot]:
        """The values that the graph lacks: tagged spans, and then strange words for a missing aspect."""
        tokens, evidence = reading.tokens, self._evidence
        free = np.array([word not in self._name for word in tokens.words], bool)
        free[reading.foreign] = False
        for start, stop in [
            *((k.start, k.stop) for k in links),
            *evidence.word_lists.query_words.find(tokens),
        ]:
            free[start:stop] = False
        if not free.any():
            return []
        filled = {int(evidence.nodes.aspects[link.node]) for link in links}
        needs_brand = not evidence.is_identity[list(filled)].any() and evidence.breadth.any()
        tags = self._tagger.tag([tokens], evidence.nodes).with_spots(evidence.spotter.spot(Batch([reading])))
        found: list[Slot] = []

        def take(aspect: int, start: int, stop: int) -> None:
            if aspect not in filled:
                found.append(Slot(aspect, None, key(tokens.quote(start, stop)), start, stop))
                free[start:stop] = False
                filled.add(aspect)

        is_unseen = ~self._is_seen[reading.word_ids] | [word.isdigit() for word in tokens.words]
        for aspect, start, stop in self._believable(tags, tokens.words, is_unseen):
            if free[start:stop].all():
                take(aspect, start, stop)
        for aspect in wanted or ([int(evidence.breadth.argmax())] if needs_brand else []):
            strange = free & (~self._is_common[reading.word_ids] if wanted else is_unseen)
            if run := _best_run(reading, strange.tolist(), tags, aspect, allow_digits=bool(wanted)):
                take(aspect, *run)
        return found

    def _believable(self, tags: Tags, words: list[str], is_unseen: Bools) -> Iterator[tuple[int, int, int]]:
        """The aspect, start and stop of each such span, surest first.

        A shopper's first word need not be what a title's is, so opening the query proves nothing here.
        """
        for at in np.argsort(-tags.chance - tags.by_rule, kind="stable").tolist():
            aspect, start, stop = int(tags.aspect[at]), int(tags.start[at]), int(tags.stop[at])
            is_name, is_code = self._evidence.is_identity[aspect], any(map(str.isdigit, words[start:stop]))
            is_likely = tags.chance[at] >= (LIKELY_CODE if is_code and is_name else LIKELY_VALUE)
            looks_new = is_unseen[start:stop].any() and (is_code or start > 0)
            if (tags.by_rule[at] and not is_name) or (is_likely and looks_new):
                yield aspect, start, stop

    def recognises(self, reading: Reading) -> bool:
        """Whether the query has the category's name, or any word that is common in it."""
        has_name = not self._name.isdisjoint(reading.tokens.words)
        return has_name or bool(self._is_common[reading.word_ids].any())

    def reluctance(self, slot: Slot) -> tuple[bool, float]:
        """Sorts first the value to give up first: a name before a size, and the scarcest of them."""
        is_name = self._evidence.is_identity[slot.aspect]
        return not is_name, 0 if slot.node is None else self._evidence.nodes.counts[slot.node]

    def _with_product_line(self, slot: Slot, slots: list[Slot], reading: Reading) -> Slot:
        """The "iphone" of "apple iphone" goes with the brand, since no other brand has one."""
        index, sample, tokens = self._evidence.index, self._evidence.sample, reading.tokens
        if not self._evidence.is_identity[slot.aspect]:
            return slot
        terms, stop = index.terms_of(Batch([reading]))[0], slot.stop
        while stop < len(terms) and terms[stop] >= 0 and all(other.start != stop for other in slots):
            listings = row(index.postings, int(terms[stop]))[0]
            has = cells(sample.nodes, listings, np.full(len(listings), slot.node))
            is_own = len(has) >= 5 and has.mean() >= 0.95
            if not is_own or tokens.words[stop] in self._name or not tokens.is_whole(stop, stop + 1):
                break
            stop += 1
        return replace(slot, stop=stop)


def _best_run(
    reading: Reading, strange: list[bool], tags: Tags, aspect: int, allow_digits: bool
) -> tuple[int, int] | None:
    """The run of strange words that looks most like a value of the aspect. It cuts no word in two."""
    tokens, runs = reading.tokens, []
    for is_strange, group in groupby(range(len(tokens)), strange.__getitem__):
        places = list(group)
        start, stop = places[0], places[-1] + 1
        while tokens.continues(start):
            start -= 1
        while tokens.continues(stop):
            stop += 1
        if is_strange and (allow_digits or not any(map(str.isdigit, tokens.words[start:stop]))):
            runs.append((start, stop))
    is_of_aspect = tags.aspect == aspect
    return max(
        runs,
        key=lambda run: tags.chance[is_of_aspect & (tags.start < run[1]) & (tags.stop > run[0])].sum(),
        default=None,
    )
