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
    by_unit: Bools
    """Whether the span was found by its unit, and not by the tagger."""

    def with_quantities(self, quantities: Iterable[tuple[int, int, int, int, float]]) -> "Tags":
        more = np.array(list(quantities)).reshape(-1, 5).T
        own = (self.text, self.start, self.stop, self.aspect, self.chance)
        columns = [
            np.append(column, extra.astype(column.dtype)) for column, extra in zip(own, more, strict=True)
        ]
        return Tags(*columns, by_unit=np.append(self.by_unit, np.ones(more.shape[1], bool)))  # type: ignore[misc]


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
        labels = np.array(self.tagged[nodes.category_key], np.intp)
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
