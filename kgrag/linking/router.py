"""Finds a text's category: the one whose titles, values and name make its words likeliest."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from zlib import crc32

import numpy as np
from scipy.sparse import csr_array

from kgrag.arrays import Floats, Ints, Sparse, expand, locate
from kgrag.graph.model import Nodes
from kgrag.linking.lexicon import Lexicon
from kgrag.text.inflection import name_words
from kgrag.text.tokens import Tokens

MOST_TERMS = 50_000
SMOOTHING = 300
"""How many words of the whole shop are mixed into each category's own."""


@dataclass(frozen=True)
class Router:
    """A smoothed unigram model of each category."""

    terms: Ints
    evidence: Sparse
    """Term by category: the log of how much likelier the term is than smoothing alone makes it."""
    term_cost: Floats
    prior: Floats

    @classmethod
    def of(cls, vocabularies: Sequence[Counter[int]], listings: Sequence[int]) -> "Router":
        category = np.repeat(np.arange(len(vocabularies)), [len(own) for own in vocabularies])
        terms, term = np.unique(
            np.array([t for own in vocabularies for t in own], np.int64), return_inverse=True
        )
        counts = np.array([count for own in vocabularies for count in own.values()], np.float64)
        sizes = np.bincount(category, counts, len(vocabularies))
        # Categories weigh the same in the background, or a large one would make the small ones' words rare.
        background = np.bincount(term, counts / sizes[category]) / len(vocabularies)
        weights = np.log1p(counts / (SMOOTHING * background[term])).astype(np.float32)
        evidence = csr_array((weights, (term, category)), shape=(len(terms), len(vocabularies)))
        return cls(terms, evidence, np.log(SMOOTHING / (sizes + SMOOTHING)), 0.5 * np.log(listings))

    def route(self, tokens: Tokens) -> int | None:
        """The category's number, or None if no category has any of the words."""
        places, found = locate(self.terms, np.array(sorted(_terms(tokens.words)), np.int64))
        if not found.any():
            return None
        _, entries = expand(self.evidence.indptr, places[found])
        scores = np.bincount(self.evidence.indices[entries], self.evidence.data[entries], len(self.prior))
        return int(
            np.argmax(np.where(scores > 0, scores + found.sum() * self.term_cost + self.prior, -np.inf))
        )


def vocabulary(nodes: Nodes, lexicon: Lexicon, titles: Iterable[Tokens]) -> Counter[int]:
    """A category's commonest terms, with the listings that have each. Its values and its name count too."""
    counts = Counter(term for title in titles for term in _terms(title.words))
    for form, listings in zip(lexicon.forms, (lexicon.senses @ nodes.counts).tolist(), strict=True):
        for term in _terms(form.split()):
            counts[term] = max(counts[term], 1 + int(listings) // 10)
    for word in sorted(name_words(nodes.category)):
        counts.update(dict.fromkeys(_terms([word]), nodes.listings))
    return Counter(dict(counts.most_common(MOST_TERMS)))


def _terms(words: list[str]) -> set[int]:
    """Each word, and each pair with a number in it, which is how model numbers are told apart."""
    pairs = [f"{a} {b}" for a, b in pairwise(words) if a.isdigit() or b.isdigit()]
    return {crc32(term.encode()) for term in (*words, *pairs)}
