"""Finds values by their place and shape in a title, whether or not the graph has seen them."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from kgrag.arrays import Bools, Floats, Ints, Sparse, locate
from kgrag.graph.model import Nodes
from kgrag.ranking.shapes import within, word_features
from kgrag.ranking.spans import ROLES, Lattice
from kgrag.text.tokens import Tokens

LEAST_CHANCE = 0.01


@dataclass(frozen=True)
class Tags:
    """Spans that may be values. Positions count words across the titles."""

    text: Ints
    start: Ints
    stop: Ints
    aspect: Ints
    chance: Floats
    by_rule: Bools
    """Whether the span was spotted by a rule, and not by the tagger."""

    def with_spots(self, spots: Iterable[tuple[int, int, int, int, float]]) -> "Tags":
        """These and the spots, less any that the tagger takes for part of a longer value."""
        more = np.array([spot for spot in spots if not self._has_longer(*spot[1:4])]).reshape(-1, 5)
        text, start, stop, aspect = more[:, :4].astype(np.intp).T
        return Tags(
            np.append(self.text, text),
            np.append(self.start, start),
            np.append(self.stop, stop),
            np.append(self.aspect, aspect),
            np.append(self.chance, more[:, 4]),
            np.append(self.by_rule, np.ones(len(more), bool)),
        )

    def _has_longer(self, start: int, stop: int, aspect: int) -> bool:
        covers = (self.aspect == aspect) & (self.start <= start) & (stop <= self.stop)
        return bool(self.chance[covers & (self.stop - self.start > stop - start)].sum() >= 0.2)


@dataclass(frozen=True)
class Tagger:
    """Weights for the span model. Small categories share one, and so learn from each other."""

    labels: list[str]
    """The keys of the aspects that it tags."""
    tagged: dict[str, list[int]]
    """The labels of each category."""
    features: Ints
    weights: Sparse
    """Feature by label and role. After the labels comes one more, whose weights count for them all."""
    length_scores: Floats

    def tag(self, titles: list[Tokens], nodes: Nodes) -> Tags:
        # A category that came after training gets the labels that are its aspects.
        trained = self.tagged.get(nodes.category_key, range(len(self.labels)))
        labels = np.array([at for at in trained if self.labels[at] in nodes.aspect_numbers], np.intp)
        scores = (self.design(titles, nodes.category_key) @ self.weights).toarray()
        scores = scores.reshape(len(scores), len(self.labels) + 1, len(ROLES)).transpose(0, 2, 1)
        lattice = Lattice.of(titles)
        chances = lattice.chances(scores[:, :, labels] + scores[:, :, -1:], self.length_scores[:, labels])
        span, label = np.nonzero(chances >= LEAST_CHANCE)
        aspects = np.array([nodes.aspect_numbers[self.labels[at]] for at in labels], np.intp)
        return Tags(
            lattice.text[span],
            lattice.start[span],
            lattice.stop[span],
            aspects[label],
            chances[span, label],
            np.zeros(len(span), bool),
        )

    def design(self, titles: list[Tokens], category_key: str) -> Sparse:
        """Word by feature."""
        columns, found = locate(self.features, features_of(titles, category_key, len(self.tagged) > 1))
        indptr = np.concatenate([[0], np.cumsum(found.sum(axis=1))]).astype(np.int32)
        entries = (np.ones(indptr[-1], np.float32), columns[found].astype(np.int32), indptr)
        return csr_array(entries, shape=(len(found), len(self.features)))


def features_of(titles: list[Tokens], category_key: str, shared: bool) -> Ints:
    """Word by feature hash. A shared tagger sees each feature twice: in general, and in this category."""
    features = word_features(titles)
    return np.hstack([features, within(features, category_key)]) if shared else features
