"""Ridge regression from a title's terms and style to the commonest values, and to the aspects given.

Votes count each term by itself. A regression weighs them against each other, and so picks up faint
signs, such as the typing of a seller who always gives the year.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import hstack

from kgrag.arrays import Floats, Ints, Sparse, top
from kgrag.graph.model import Nodes, Sample
from kgrag.ranking.style import style_vectors
from kgrag.ranking.terms import TermIndex

MOST_NODES = 100
MOST_ASPECTS = 14
STYLE_WEIGHT = 0.8
PENALTY = 0.7
ITERATIONS = 12


@dataclass(frozen=True)
class Tendencies:
    """One regression in each column. The last column stands for whatever has none, and gives -1."""

    signs: Ints
    """The terms, and after them the traits of style, that are in more than one title."""
    weights: Floats
    means: Floats
    node_columns: Ints
    aspect_columns: Ints

    def predict(self, terms: Sparse, titles: Sequence[str]) -> Floats:
        """Text by column."""
        return np.asarray(_signs(terms, titles)[:, self.signs] @ self.weights + self.means)


def fit_tendencies(nodes: Nodes, sample: Sample, index: TermIndex) -> Tendencies:
    """A value's regression sees only the listings that give its aspect."""
    titles = _signs(index.postings.T.tocsr(), sample.titles)
    signs = np.flatnonzero(np.bincount(titles.indices) > 1)
    values, aspects = top(sample.nodes.sum(axis=0), MOST_NODES), top(sample.aspects.sum(axis=0), MOST_ASPECTS)
    truth = np.hstack([sample.nodes[:, values].toarray(), sample.aspects[:, aspects].toarray()])
    seen = np.ones_like(truth)
    seen[:, : len(values)] = sample.aspects[:, nodes.aspects[values]].toarray()
    means = truth.sum(axis=0) / seen.sum(axis=0)
    weights = _solve(titles[:, signs], (truth - means) * seen, seen)
    node_columns = np.full(len(nodes), -1, np.int32)
    aspect_columns = np.full(len(nodes.aspect_keys), -1, np.int32)
    node_columns[values], aspect_columns[aspects] = np.split(np.arange(len(means)), [len(values)])
    return Tendencies(
        signs,
        np.pad(weights, ((0, 0), (0, 1))),
        np.append(means, np.float32(-1)),
        node_columns,
        aspect_columns,
    )


def _signs(terms: Sparse, titles: Sequence[str]) -> Sparse:
    return hstack([terms, STYLE_WEIGHT * style_vectors(titles)], format="csr")


def _solve(titles: Sparse, targets: Floats, seen: Floats) -> Floats:
    """Conjugate gradients, for every column at once. SciPy's solvers take them one at a time."""
    postings = titles.T.tocsr()
    residual = postings @ targets
    weights, direction, size = np.zeros_like(residual), residual.copy(), (residual**2).sum(axis=0)
    for _ in range(ITERATIONS):
        pushed = postings @ (titles @ direction * seen) + PENALTY * direction
        step = size / ((direction * pushed).sum(axis=0) + 1e-9)
        weights += step * direction
        residual -= step * pushed
        size, earlier = (residual**2).sum(axis=0), size
        direction = residual + size / (earlier + 1e-9) * direction
    return np.asarray(weights)
