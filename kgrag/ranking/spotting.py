"""Spots new values that need no learning: a number with a unit, an everyday colour, or an unknown brand.

The tagger learns these too, but only from an inventory in which new values turn up. This holds in any.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator

from kgrag.graph.model import Nodes
from kgrag.linking.lexicon import Lexicon
from kgrag.linking.mentions import Place, Reliability
from kgrag.linking.reading import Batch, Reading
from kgrag.ontology.word_lists import WordLists
from kgrag.text.units import DIMENSIONS, UNITS

FEWEST_TITLES = 2
EVERYDAY_CHANCE = 0.75
OPENING_CHANCE = 0.6

Spot = tuple[int, int, int, float]
"""Start, stop, aspect and chance."""


class Spotter:
    """Spots values in the texts of one category."""

    def __init__(
        self,
        nodes: Nodes,
        lexicon: Lexicon,
        reliability: Reliability,
        word_lists: WordLists,
        lead: int | None,
    ) -> None:
        """`lead` is the aspect that titles open with, if there is one."""
        self._owners = _unit_owners(nodes, lexicon, reliability)
        self._lead = lead
        self._word_lists = word_lists
        self._is_name = lexicon.senses @ nodes.among(word_lists.identity_aspects)[nodes.aspects] > 0
        self._everyday = [
            (max(aspects, key=nodes.aspect_counts.__getitem__), values)
            for names, values in word_lists.everyday_values
            if (aspects := nodes.among(names).nonzero()[0].tolist())
        ]

    def spot(self, batch: Batch) -> Iterator[tuple[int, int, int, int, float]]:
        """Each spot, after its text. Part of a known value is none, nor is one with a rival."""
        for text, reading in enumerate(batch.readings):
            spots = [*self._quantities(reading), *self._everyday_words(reading), *self._opening(reading)]
            offset = int(batch.offsets[text])
            claims = Counter(aspect for _, _, aspect, _ in spots)
            for start, stop, aspect, chance in spots:
                if claims[aspect] == 1 and not any(a <= start and stop <= b for a, b, _ in reading.matches):
                    yield text, offset + start, offset + stop, aspect, chance

    def _quantities(self, reading: Reading) -> Iterator[Spot]:
        tokens, words = reading.tokens, reading.tokens.words
        for at in range(1, len(words)):
            if words[at] in self._owners and words[at - 1].isdigit():
                start = at - 2 if tokens.continues(at - 1) else at - 1
                ends_a_range = start > 0 and words[start - 1].isdigit() and tokens.gap(start).strip()
                is_preposition = tokens.quote(at, at + 1).casefold() == "in" and at + 1 < len(words)
                if (
                    words[start].isdigit()
                    and tokens.is_whole(start, at + 1)
                    and not (ends_a_range or is_preposition)
                ):
                    yield start, at + 1, *self._owners[words[at]]

    def _everyday_words(self, reading: Reading) -> Iterator[Spot]:
        for aspect, values in self._everyday:
            yield from ((start, stop, aspect, EVERYDAY_CHANCE) for start, stop in values.find(reading.tokens))

    def _opening(self, reading: Reading) -> Iterator[Spot]:
        """A word that the shop has never seen, first in a text that names no product."""
        tokens = reading.tokens
        if (
            self._lead is None
            or reading.word_ids[:1] != [-1]
            or any(self._is_name[form] for *_, form in reading.matches)
        ):
            return
        lists = (
            self._word_lists.item_words,
            self._word_lists.query_words,
            *(values for _, values in self._everyday),
        )
        is_ordinary = any(start == 0 for words in lists for start, _ in words.find(tokens))
        if tokens.words[0].isalpha() and tokens.is_whole(0, 1) and not is_ordinary and not reading.foreign:
            yield 0, 1, self._lead, OPENING_CHANCE


def _unit_owners(nodes: Nodes, lexicon: Lexicon, reliability: Reliability) -> dict[str, tuple[int, float]]:
    """For each unit, the aspect that titles most often give in it, and that aspect's share."""
    right: dict[str, Counter[int]] = defaultdict(Counter)
    for sense in reliability.right[:, Place.ALONE].nonzero()[0].tolist():
        *number, unit = lexicon.forms[lexicon.sense_forms[sense]].split()
        if unit in UNITS and 0 < len(number) <= 2 and "".join(number).isdigit():
            aspect = int(nodes.aspects[lexicon.senses.indices[sense]])
            right[unit][aspect] += int(reliability.right[sense, Place.ALONE])
    for units in DIMENSIONS:  # a shop that writes "90 cm" would mean the same aspect by "1.2 m"
        together = sum((right[unit] for unit in units if unit in right), Counter[int]())
        right |= {
            unit: together
            for unit in units
            if unit not in lexicon.word_ids or (len(unit) == 1 and unit not in right)
        }
    owners = {}
    for unit, aspects in right.items():
        for aspect, titles in aspects.most_common(1):
            if titles >= FEWEST_TITLES:
                owners[unit] = aspect, titles / (aspects.total() + 1)
    return owners
