"""Everything that one category's listings have to say about a new title."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kgrag.arrays import Bools, Floats, top
from kgrag.graph.model import Nodes, Sample, Stock
from kgrag.linking.lexicon import Lexicon
from kgrag.linking.mentions import Reliability, count_mentions, find_mentions
from kgrag.linking.reading import Batch, Reading
from kgrag.ontology.word_lists import WordLists
from kgrag.ranking.sets import ListingSets
from kgrag.ranking.spotting import Spotter
from kgrag.ranking.statistics import RARE_ASPECT, Statistics, count_statistics
from kgrag.ranking.tendencies import Tendencies, fit_tendencies
from kgrag.ranking.terms import TermIndex


@dataclass(frozen=True)
class Evidence:
    """Drawn from `sample` alone. Training leaves listings out of it, so that none votes for itself."""

    nodes: Nodes
    lexicon: Lexicon
    word_lists: WordLists
    sample: Sample
    reliability: Reliability
    index: TermIndex
    statistics: Statistics
    tendencies: Tendencies
    linkable: Bools
    """By node. In training, a value that only the listings left out have must look new."""

    @classmethod
    def gather(
        cls,
        nodes: Nodes,
        lexicon: Lexicon,
        word_lists: WordLists,
        sample: Sample,
        readings: Sequence[Reading],
    ) -> "Evidence":
        batch = Batch(readings)
        linkable = sample.nodes.sum(axis=0) > 0
        mentions = find_mentions(batch, lexicon, linkable)
        reliability, index = count_mentions(mentions, lexicon, nodes, sample), TermIndex.of(batch)
        statistics = count_statistics(nodes, sample, index, mentions, batch.offsets)
        tendencies = fit_tendencies(nodes, sample, index)
        return cls(nodes, lexicon, word_lists, sample, reliability, index, statistics, tendencies, linkable)

    @cached_property
    def aspect_traits(self) -> dict[str, Floats]:
        """What kind of aspect each one is, in terms that carry over from one category to another."""
        counts, size = self.statistics.node_counts, len(self.nodes.aspect_keys)
        values = np.maximum(np.bincount(self.nodes.aspects, counts, size), 1)
        return {
            "usually_given": self.statistics.aspect_counts / max(len(self.sample), 1),
            "usually_stated": np.bincount(self.nodes.aspects, self.statistics.stated_counts, size) / values,
            "usually_new": np.bincount(self.nodes.aspects, counts == 1, size) / values,
            "concentration": np.bincount(self.nodes.aspects, counts**2, size) / values**2,
            "values_given": values / np.maximum(self.statistics.aspect_counts, 1),
        }

    @cached_property
    def spotter(self) -> Spotter:
        openings = self.statistics.opening_counts
        lead = next((at for at in top(openings, 1).tolist() if self.is_identity[at]), None)
        if lead is not None and openings[lead] < 0.8 * len(self.sample):
            lead = None
        return Spotter(self.nodes, self.lexicon, self.reliability, self.word_lists, lead)

    @cached_property
    def breadth(self) -> Floats:
        """For each aspect that names products, how many one value covers: most for the brand. Else zero."""
        traits = self.aspect_traits
        return (self.is_identity * traits["usually_given"] ** 2 * np.sqrt(traits["concentration"])).astype(
            np.float32
        )

    @cached_property
    def holders(self) -> Stock:
        """The sample's listings by node."""
        return Stock(self.sample.nodes.T.tocsr())

    @cached_property
    def sets(self) -> ListingSets:
        return ListingSets(self.holders.listings, self.sample.aspects.T.tocsr())

    @cached_property
    def vouched(self) -> Bools:
        return self.lexicon.vouched(self.nodes)

    @cached_property
    def is_rare(self) -> Bools:
        return self.aspect_traits["usually_given"] < RARE_ASPECT

    @cached_property
    def is_identity(self) -> Bools:
        return self.nodes.among(self.word_lists.identity_aspects)

    @cached_property
    def is_item(self) -> Bools:
        return self.nodes.among(self.word_lists.item_aspects)

    @cached_property
    def is_number(self) -> Bools:
        """For each word of the lexicon."""
        return np.array([word.isdigit() for word in self.lexicon.words], bool)
