"""Trains the tagger with no labelling: a listing's own values, found in its title, are the spans."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from kgrag.arrays import Floats, Ints, Sparse, locate, row, tally, with_data
from kgrag.graph.model import Nodes, Sample
from kgrag.linking.lexicon import Lexicon, forms_of
from kgrag.linking.reading import Reading
from kgrag.ranking.spans import END, INSIDE, LONGEST_SPAN, ROLES, START, Lattice
from kgrag.ranking.tagger import Tagger, features_of
from kgrag.text.tokens import Tokens

MOST_LABELS = 16
FEWEST_SPANS = 3
STEPS = 50
LEARNING_RATE = 0.06
PENALTY = 2.0
DROPOUT = 0.4

Span = tuple[int, int, int]
"""Start, stop and aspect."""


@dataclass(frozen=True)
class Lessons:
    """One category's titles, with the spans that are their values."""

    nodes: Nodes
    titles: list[Tokens]
    spans: list[list[Span]]


def lessons_from(nodes: Nodes, lexicon: Lexicon, sample: Sample, readings: Sequence[Reading]) -> Lessons:
    """Find each listing's values in its title, the longest first, and each one once."""
    spans = []
    for listing, reading in enumerate(readings):
        held = set(row(sample.nodes, listing)[0].tolist())
        found = [
            (start, stop, int(nodes.aspects[node]), node)
            for start, stop, form in reading.matches
            for node in held.intersection(row(lexicon.senses, form)[0].tolist())
        ]
        words = reading.tokens.words
        for number, (aspect, spelling) in enumerate(sample.rare[listing]):
            for form in map(str.split, forms_of(spelling)):
                starts = (at for at in range(len(words)) if words[at : at + len(form)] == form)
                found += [(start, start + len(form), aspect, -1 - number) for start in starts]
        found.sort(key=lambda span: (span[0] - span[1], -nodes.aspect_counts[span[2]], span[0]))
        spans.append(_apart(found))
    return Lessons(nodes, [reading.tokens for reading in readings], spans)


def _apart(found: list[tuple[int, int, int, int]]) -> list[Span]:
    kept: dict[int, Span] = {}
    for start, stop, aspect, value in found:
        if value not in kept and all(stop <= other[0] or other[1] <= start for other in kept.values()):
            kept[value] = (start, stop, aspect)
    return list(kept.values())


def train_tagger(categories: Sequence[Lessons]) -> Tagger:
    """Maximise the likelihood of the spans, with features dropped at random."""
    aspects = [_tagged_aspects(lessons) for lessons in categories]
    keys = [
        [lessons.nodes.aspect_keys[at] for at in tagged_aspects]
        for lessons, tagged_aspects in zip(categories, aspects, strict=True)
    ]
    labels = sorted({key for group in keys for key in group})
    tagged = {
        c.nodes.category_key: [labels.index(key) for key in group]
        for c, group in zip(categories, keys, strict=True)
    }
    hashes = [features_of(c.titles, c.nodes.category_key, len(categories) > 1).ravel() for c in categories]
    features = np.unique(np.concatenate(hashes))
    shape = (len(features), (len(labels) + 1) * len(ROLES))
    tagger = Tagger(
        labels, tagged, features, csr_array(shape, dtype=np.float32), np.zeros((LONGEST_SPAN, len(labels)))
    )

    problems = [
        _Problem(tagger, lessons, tagged_aspects)
        for lessons, tagged_aspects in zip(categories, aspects, strict=True)
        if tagged_aspects
    ]
    if not problems:
        return tagger
    # Only a feature that some true span has gets a weight for that label, which keeps the model small.
    rows, columns = map(np.concatenate, zip(*(problem.seen() for problem in problems), strict=True))
    pattern = tally(rows, columns, shape)
    numbered = with_data(pattern, np.arange(1, pattern.nnz + 1))
    for problem in problems:
        problem.bind(numbered)

    weights, length_scores = _descend(problems, pattern.nnz, len(labels))
    return replace(tagger, weights=with_data(pattern, weights), length_scores=length_scores)


def _descend(problems: list["_Problem"], size: int, labels: int) -> tuple[Floats, Floats]:
    """Adam, whose rate falls to nothing over the second half. The two results are views of one vector."""
    theta = np.zeros(size + LONGEST_SPAN * labels, np.float32)
    weights, length_scores = theta[:size], theta[size:].reshape(LONGEST_SPAN, labels)
    length_scores -= 4  # most spans are no value
    mean, spread = np.zeros_like(theta), np.zeros_like(theta)
    for step in range(1, STEPS + 1):
        gradient = PENALTY * theta
        for problem in problems:
            of_weights, of_lengths = problem.gradient(weights, length_scores[:, problem.labels])
            gradient[problem.parameters] += of_weights
            gradient[size:].reshape(length_scores.shape)[:, problem.labels] += of_lengths
        mean += 0.5 * (gradient - mean)
        spread += 0.05 * (gradient**2 - spread)
        rate = LEARNING_RATE * min(1, 2 * (1 - step / (STEPS + 1)))
        theta -= rate * mean / (1 - 0.5**step) / (np.sqrt(spread / (1 - 0.95**step)) + 0.1)
    return weights, length_scores


def _tagged_aspects(lessons: Lessons) -> list[int]:
    counts = Counter(aspect for spans in lessons.spans for *_, aspect in spans)
    fewest = max(FEWEST_SPANS, len(lessons.titles) / 50)
    return sorted(aspect for aspect, count in counts.most_common(MOST_LABELS) if count >= fewest)


class _Problem:
    """One category's part of the gradient, computed on just the features and labels that it has."""

    def __init__(self, tagger: Tagger, lessons: Lessons, aspects: list[int]) -> None:
        self.labels = np.array(tagger.tagged[lessons.nodes.category_key])
        self._columns = (np.append(self.labels, len(tagger.labels)) * len(ROLES) + np.c_[ROLES,]).ravel()
        design = tagger.design(lessons.titles, lessons.nodes.category_key)
        self._features, local = np.unique(design.indices, return_inverse=True)
        self._design = csr_array(
            (design.data, local, design.indptr), shape=(design.shape[0], len(self._features))
        )
        self._random = np.random.default_rng(0)
        self._lattice = lattice = Lattice.of(lessons.titles)

        spans, words = np.arange(len(lattice.start)), design.shape[0]
        self._opens = tally(lattice.start, spans, (words, len(spans)))
        self._closes = tally(lattice.stop - 1, spans, (words, len(spans)))
        self._lengths = tally(lattice.stop - lattice.start - 1, spans, (LONGEST_SPAN, len(spans)))
        true = [
            (offset + start, offset + stop, aspects.index(aspect))
            for offset, title_spans in zip(lattice.offsets, lessons.spans, strict=False)
            for start, stop, aspect in title_spans
            if aspect in aspects
        ]
        start, stop, label = np.array(true).T
        span, found = locate(lattice.start * (words + 1) + lattice.stop, start * (words + 1) + stop)
        self._truth = np.zeros((len(spans), len(aspects)), np.float32)
        self._truth[span[found], label[found]] = 1

    def seen(self) -> tuple[Ints, Ints]:
        """The rows and columns of the tagger's weights that the true spans use."""
        rows, columns = np.nonzero(self._by_feature(self._truth) > 0.5)
        every = np.arange(len(self._features)).repeat(len(ROLES))
        shared = np.tile(self._columns.reshape(len(ROLES), -1)[:, -1], len(self._features))
        return self._features[np.append(rows, every)], np.append(self._columns[columns], shared)

    def bind(self, numbered: Sparse) -> None:
        """Learn which of all the parameters are this category's."""
        entries = numbered[self._features][:, self._columns].tocoo()
        self._places, self.parameters = entries.row * len(self._columns) + entries.col, entries.data - 1

    def gradient(self, weights: Floats, length_scores: Floats) -> tuple[Floats, Floats]:
        local = np.zeros((len(self._features), len(self._columns)), np.float32)
        local.ravel()[self._places] = weights[self.parameters]
        kept = self._random.random(self._design.nnz, np.float32) >= DROPOUT
        self._design.data[:] = kept / np.float32(1 - DROPOUT)
        scores = (self._design @ local).reshape(self._design.shape[0], len(ROLES), -1)
        excess = self._lattice.chances(scores[:, :, :-1] + scores[:, :, -1:], length_scores) - self._truth
        return self._by_feature(excess).ravel()[self._places], self._lengths @ excess

    def _by_feature(self, by_span: Floats) -> Floats:
        by_word = np.empty((self._design.shape[0], len(ROLES), len(self.labels) + 1), np.float32)
        opened, closed = self._opens @ by_span, self._closes @ by_span
        by_word[:, START, :-1], by_word[:, END, :-1] = opened, closed
        by_word[:, INSIDE, :-1] = np.cumsum(opened - closed, axis=0, dtype=np.float64) + closed
        by_word[:, :, -1] = by_word[:, :, :-1].sum(axis=2)
        return np.asarray(self._design.T @ by_word.reshape(len(by_word), -1))
