"""Reads a text against a lexicon: which forms it has, and which words are about another product."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from kgrag.arrays import Bools, Ints
from kgrag.graph.model import Nodes
from kgrag.linking.lexicon import Lexicon
from kgrag.linking.ruler import Ruler
from kgrag.linking.typos import Speller
from kgrag.ontology.word_lists import WordLists
from kgrag.text.tokens import Tokens
from kgrag.text.units import PLAIN_UNITS

_FILLERS = frozenset({"the", "all", "and", "or", "el", "das", "die", "le"})


@dataclass(frozen=True, slots=True)
class Reading:
    """One text, read."""

    tokens: Tokens
    word_ids: list[int]
    """Each word's number in the lexicon, once mended, or -1."""
    matches: list[tuple[int, int, int]]
    """The start, stop and form of each match."""
    mended: list[int]
    foreign: list[int]
    """Positions in a compatibility phrase, such as "iPhone 15" in "Case for iPhone 15"."""


class Reader:
    """Reads the texts of one category."""

    def __init__(self, lexicon: Lexicon, nodes: Nodes, word_lists: WordLists) -> None:
        self._lexicon = lexicon
        self._ruler = Ruler(lexicon.forms)
        self._speller = Speller(lexicon)
        self._cues = word_lists.compatibility_cues
        names_product = nodes.among(word_lists.identity_aspects)[nodes.aspects]
        weights = lexicon.senses @ np.column_stack([nodes.counts * names_product, nodes.counts])
        forms = [lexicon.forms[form].split() for form in np.flatnonzero(weights[:, 0] > weights[:, 1] / 2)]
        others = {lexicon.forms[form] for form in np.flatnonzero(weights[:, 0] <= weights[:, 1] / 2)}
        self._product_starts = {words[0] for words in forms} - others
        self._product_words = set(chain.from_iterable(forms)) - {form for form in others if form.isalpha()}

    def read(self, tokens: Tokens) -> Reading:
        corrections = self._speller.corrections(tokens)
        words = (
            [corrections.get(at, word) for at, word in enumerate(tokens.words)]
            if corrections
            else tokens.words
        )
        form_ids, word_ids = self._lexicon.form_ids, self._lexicon.word_ids
        matches = [
            (start, stop, form_ids[" ".join(words[start:stop])])
            for start, stop in self._ruler.match(words)
            if tokens.is_whole(start, stop)
        ]
        ids = [word_ids.get(word, -1) for word in words]
        return Reading(tokens, ids, matches, list(corrections), self._foreign(tokens, words))

    def _foreign(self, tokens: Tokens, words: list[str]) -> list[int]:
        """The runs of brand and model words that follow a cue. "For men" starts none."""
        foreign: set[int] = set()
        for _, start in self._cues.find(tokens):
            while start < len(words) and words[start] in _FILLERS:
                start += 1
            if start < len(words) and words[start] in self._product_starts and not words[start].isdigit():
                stop = start + 1
                while stop < len(words) and self._goes_on_naming(tokens, words, stop):
                    stop += 1
                foreign.update(range(start, stop))
        return sorted(foreign)

    def _goes_on_naming(self, tokens: Tokens, words: list[str], at: int) -> bool:
        if tokens.continues(at) or (at + 1 < len(words) and words[at] in _FILLERS):
            return True
        if words[at].isdigit() and not PLAIN_UNITS.isdisjoint(words[at + 1 : at + 2]):
            return False
        return words[at] in self._product_words or words[at].isdigit() or tokens.continues(at + 1)


class Batch:
    """Readings laid end to end in arrays. A position counts words from the start of the batch."""

    def __init__(self, readings: Sequence[Reading]) -> None:
        self.readings = readings
        sizes = np.array([len(reading.word_ids) for reading in readings], np.intp)
        self.offsets: Ints = np.concatenate([[0], np.cumsum(sizes)])
        self.words: Ints = np.fromiter(chain.from_iterable(r.word_ids for r in readings), np.int64)
        self.word_texts: Ints = np.repeat(np.arange(len(readings)), sizes)
        flat = chain.from_iterable(chain.from_iterable(reading.matches for reading in readings))
        matches = np.fromiter(flat, np.intp).reshape(-1, 3)
        self.match_texts: Ints = np.repeat(np.arange(len(readings)), [len(r.matches) for r in readings])
        self.match_starts: Ints = matches[:, 0] + self.offsets[self.match_texts]
        self.match_stops: Ints = matches[:, 1] + self.offsets[self.match_texts]
        self.match_forms: Ints = matches[:, 2]

    def __len__(self) -> int:
        return len(self.readings)

    @cached_property
    def foreign(self) -> Bools:
        return self._marked([reading.foreign for reading in self.readings])

    @cached_property
    def mended(self) -> Bools:
        return self._marked([reading.mended for reading in self.readings])

    def _marked(self, positions: list[list[int]]) -> Bools:
        marks = np.zeros(len(self.words), bool)
        marks[[self.offsets[text] + at for text, marked in enumerate(positions) for at in marked]] = True
        return marks
