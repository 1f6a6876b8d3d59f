"""Finds the listings whose titles are most like a text, by TF-IDF over words and pairs of words."""

from dataclasses import dataclass

import numpy as np

from kgrag.arrays import Floats, Ints, Sparse, locate, rows_of, tally, top, with_data
from kgrag.linking.reading import Batch, Reading

_WORD_BITS = 28


@dataclass(frozen=True)
class TermIndex:
    """An inverted index of titles."""

    terms: Ints
    """Sorted codes of the words and pairs that the titles have."""
    weights: Floats
    postings: Sparse
    """Term by listing. Each listing's column has length one."""
    accessory_share: float
    """The share of the titles that have a compatibility phrase."""

    @classmethod
    def of(cls, titles: Batch) -> "TermIndex":
        texts, codes = _term_codes(titles)
        terms, columns = np.unique(codes, return_inverse=True)
        has = tally(texts, columns, (len(titles), len(terms)))
        weights = _idf(np.bincount(has.indices, minlength=len(terms)), len(titles))
        accessories = len(np.unique(titles.word_texts[titles.foreign])) / len(titles)
        return cls(terms, weights, _unit_rows(has, weights, np.zeros(len(titles))).T.tocsr(), accessories)

    def vectors(self, batch: Batch) -> Sparse:
        """Text by term. Words that no title has still add to a row's length, so they lower every match."""
        texts, codes = _term_codes(batch)
        columns, found = locate(self.terms, codes)
        has = tally(texts[found], columns[found], (len(batch), len(self.terms)))
        strange = np.concatenate(
            [batch.word_texts[batch.words < 0], texts[~found & (codes >> _WORD_BITS == 0)]]
        )
        unknown = np.bincount(strange, minlength=len(batch)) * _idf(np.zeros(1), self.postings.shape[1]) ** 2
        return _unit_rows(has, self.weights, unknown)

    def terms_of(self, text: Batch) -> tuple[Ints, Ints]:
        """For a batch of one: each word's term or -1, and the terms of the pairs that some title has."""
        _, codes = _term_codes(text)
        terms, found = locate(self.terms, codes)
        known = text.words >= 0
        words = np.full(len(known), -1)
        words[known] = np.where(found, terms, -1)[: known.sum()]
        return words, terms[known.sum() :][found[known.sum() :]]

    def similarities(self, vectors: Sparse) -> Floats:
        """Text by listing: the cosines."""
        return np.asarray((vectors @ self.postings).toarray())

    def most_similar(self, reading: Reading, count: int) -> tuple[Ints, Floats]:
        """For one text: the listings, and their cosines."""
        (cosines,) = self.similarities(self.vectors(Batch([reading])))
        listings = top(cosines, count)
        return listings, cosines[listings]


def nearest(similarities: Floats, count: int) -> tuple[Ints, Floats]:
    """Text by rank: the most similar listings, and their cosines, padded with zeros."""
    listings = np.zeros((len(similarities), count), np.intp)
    cosines = np.zeros(listings.shape, np.float32)
    for text, scores in enumerate(similarities):
        best = top(scores, count)
        listings[text, : len(best)], cosines[text, : len(best)] = best, scores[best]
    return listings, cosines


def _term_codes(batch: Batch) -> tuple[Ints, Ints]:
    """The text and code of each term. A word in a compatibility phrase is a term of its own."""
    known, texts = batch.words >= 0, batch.word_texts
    words = 2 * batch.words + batch.foreign + 1
    paired = known[:-1] & known[1:] & (texts[:-1] == texts[1:])
    pairs = (words[:-1] << _WORD_BITS) + words[1:]
    return np.concatenate([texts[known], texts[1:][paired]]), np.concatenate([words[known], pairs[paired]])


def _idf(titles_with_term: Ints | Floats, titles: int) -> Floats:
    return np.asarray(np.log((titles + 1) / (titles_with_term + 1)) + 0.5, np.float32)


def _unit_rows(has: Sparse, weights: Floats, extra: Floats) -> Sparse:
    texts, data = rows_of(has), weights[has.indices]
    lengths = np.sqrt(np.bincount(texts, data**2, has.shape[0]) + extra)
    return with_data(has, (data / lengths[texts]).astype(np.float32))
