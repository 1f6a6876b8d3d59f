"""Finds a text's category: the one whose titles, values and name make its words likeliest."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from zlib import crc32

import numpy as np
from scipy.sparse import csr_array

from kgrag.arrays import Floats, Ints, Sparse, expand, locate
from kgrag.graph.model import Nodes
from kgrag.linking.lexicon import Lexicon
from kgrag.ontology.statements import CATEGORY, LABELS
from kgrag.text.inflection import name_words
from kgrag.text.tokens import Tokens

MOST_TERMS = 50_000
SMOOTHING = 300
"""How many words of the whole shop are mixed into each category's own."""


@dataclass(frozen=True)
class Vocabulary:
    """A category's commonest terms, sorted. Its values and its name count too."""

    terms: Ints
    counts: Ints
    titles: Ints
    """The listings that have each term, in the title or in a value. In a large category it is an estimate."""

    @classmethod
    def of(cls, nodes: Nodes, lexicon: Lexicon, titles: Sequence[Tokens]) -> "Vocabulary":
        seen = Counter(term for title in titles for term in terms_of(title.words))
        counts, scale = seen.copy(), nodes.listings / len(titles)
        seen = Counter({term: round(count * scale) for term, count in seen.items()})
        for form, listings in zip(lexicon.forms, (lexicon.senses @ nodes.counts).tolist(), strict=True):
            for term in terms_of(form.split()):
                counts[term] = max(counts[term], 1 + int(listings / scale) // 10)
                seen[term] = max(seen[term], int(listings))
        aliases = (said.text for said in nodes.edits.saying(*LABELS) if len(said.subject) == CATEGORY)
        for word in sorted(frozenset().union(*map(name_words, [nodes.category, *aliases]))):
            counts.update(dict.fromkeys(terms_of([word]), len(titles)))
        kept = sorted((term, count, seen[term]) for term, count in counts.most_common(MOST_TERMS))
        return cls(*np.array(kept, np.int64).reshape(-1, 3).T)


@dataclass(frozen=True)
class CategoryGuess:
    """`listings` of the `of` listings that have `word` are in the category."""

    category: int
    confidence: float
    word: str
    listings: int
    of: int


@dataclass(frozen=True)
class Router:
    """A smoothed unigram model of each category."""

    terms: Ints
    evidence: Sparse
    """Term by category: the log of how much likelier the term is than smoothing alone makes it."""
    listings: Ints
    """For each entry of `evidence`."""
    term_cost: Floats
    prior: Floats

    @classmethod
    def of(cls, vocabularies: Sequence[Vocabulary], listings: Sequence[int]) -> "Router":
        category = np.repeat(
            np.arange(len(vocabularies)), [len(vocabulary.terms) for vocabulary in vocabularies]
        )
        terms, term = np.unique(
            np.concatenate([vocabulary.terms for vocabulary in vocabularies]), return_inverse=True
        )
        counts = np.concatenate([vocabulary.counts for vocabulary in vocabularies]).astype(np.float64)
        sizes = np.bincount(category, counts, len(vocabularies))
        # Categories weigh the same in the background, or a large one would make the small ones' words rare.
        background = np.bincount(term, counts / sizes[category]) / len(vocabularies)
        weights = np.log1p(counts / (SMOOTHING * background[term])).astype(np.float32)
        evidence = csr_array((weights, (term, category)), shape=(len(terms), len(vocabularies)))
        titles = np.concatenate([vocabulary.titles for vocabulary in vocabularies])
        holders = titles[np.lexsort((category, term))].astype(np.int32)
        return cls(terms, evidence, holders, np.log(SMOOTHING / (sizes + SMOOTHING)), 0.5 * np.log(listings))

    def route(self, tokens: Tokens) -> int | None:
        """The category's number, or None if no category has any of the words."""
        scores = self._scores(tokens)
        return int(scores.argmax()) if scores.max() > -np.inf else None

    def guess(self, tokens: Tokens, but: int | None) -> CategoryGuess | None:
        """The likeliest category but one. The model is too sure of itself, so its best word must agree."""
        scores = self._scores(tokens)
        others = np.arange(len(scores)) != but
        if scores[others].max() == -np.inf:
            return None
        category = int(np.where(others, scores, -np.inf).argmax())
        chance, guesses = 1 / np.exp(scores[others] - scores[category]).sum(), []
        for word in tokens.words:
            place, found = locate(self.terms, np.array([*terms_of([word])]))
            _, entries = expand(self.evidence.indptr, place[found])
            counts = np.bincount(self.evidence.indices[entries], self.listings[entries], len(scores)) * others
            share = counts[category] / (counts.sum() + 0.5)
            guesses.append(
                CategoryGuess(category, float(chance * share), word, int(counts[category]), int(counts.sum()))
            )
        return max(guesses, key=lambda guess: guess.confidence)

    def _scores(self, tokens: Tokens) -> Floats:
        places, found = locate(self.terms, np.array(sorted(terms_of(tokens.words)), np.int64))
        _, entries = expand(self.evidence.indptr, places[found])
        scores = np.bincount(self.evidence.indices[entries], self.evidence.data[entries], len(self.prior))
        return np.where(scores > 0, scores + found.sum() * self.term_cost + self.prior, -np.inf)


def terms_of(words: list[str]) -> set[int]:
    """Each word, and each pair with a number in it, which is how model numbers are told apart."""
    pairs = [f"{a} {b}" for a, b in pairwise(words) if a.isdigit() or b.isdigit()]
    return {crc32(term.encode()) for term in (*words, *pairs)}
