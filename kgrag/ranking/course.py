"""A category's listings in folds, so that each can be answered by the others."""

from dataclasses import dataclass, replace
from zlib import crc32

import numpy as np

from kgrag.arrays import Ints
from kgrag.graph.model import Nodes, Sample
from kgrag.linking.lexicon import Lexicon
from kgrag.linking.reading import Reading
from kgrag.ontology.word_lists import WordLists
from kgrag.ranking.evidence import Evidence

FOLDS = 5


@dataclass(frozen=True)
class Course:
    """One category's material."""

    nodes: Nodes
    lexicon: Lexicon
    word_lists: WordLists
    sample: Sample
    readings: list[Reading]

    def part(self, listings: Ints) -> "Course":
        return replace(
            self, sample=self.sample.subset(listings), readings=[self.readings[at] for at in listings]
        )

    def evidence(self) -> Evidence:
        return Evidence.gather(self.nodes, self.lexicon, self.word_lists, self.sample, self.readings)

    def folds(self) -> Ints:
        return np.array([fold_of(reading) for reading in self.readings], np.intp)


def fold_of(title: Reading) -> int:
    """Listings with one title share their fold, or a copy would vote for its twin."""
    return crc32(" ".join(title.tokens.words).encode()) % FOLDS
