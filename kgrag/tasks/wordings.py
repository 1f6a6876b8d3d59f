"""Titles' words and runs of words as hashes, so that NumPy can count them over many titles at once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from kgrag.arrays import Floats, Ints, locate
from kgrag.tasks.pieces import Piece, words_of

EDGE = ""
"""Stands for the word before a title's first, and after its last."""


@dataclass(frozen=True, slots=True)
class Wording:
    """Each array has the distinct hashes of one kind of part."""

    pieces: tuple[Piece, ...]
    words: tuple[str, ...]
    singles: Ints
    pairs: Ints
    """Of words side by side, with the edges."""
    runs: Ints
    """Of two to four words."""

    @classmethod
    def of(cls, pieces: Sequence[Piece]) -> "Wording":
        words = words_of(pieces)
        runs = (words[at : at + size] for size in (2, 3, 4) for at in range(len(words) - size + 1))
        pairs = pairwise((EDGE, *words, EDGE))
        return cls(tuple(pieces), words, _hashes(words), _hashes(pairs), _hashes(runs))


class Tally:
    """The weighted share of some titles that have each part. `parts` has each title's hashes."""

    def __init__(self, parts: Sequence[Ints], weights: Floats) -> None:
        self._size, self._titles = len(parts), _owners(parts)
        self._hashes, self._columns = np.unique(np.concatenate(parts), return_inverse=True)
        self._shares = np.bincount(self._columns, weights[self._titles])

    def by_hash(self) -> dict[int, float]:
        return dict(zip(self._hashes.tolist(), self._shares.tolist(), strict=True))

    def excess(self, floor: float) -> Floats:
        """For each of the titles, how far its parts' shares are above the floor, in sum."""
        above = np.maximum(self._shares - floor, 0)[self._columns]
        return np.asarray(np.bincount(self._titles, above, self._size), float)

    def totals(self, drafts: Sequence[Ints]) -> Floats:
        """For each draft, the sum of its parts' shares."""
        rows, columns = self._found(drafts)
        return np.asarray(np.bincount(rows, self._shares[columns], len(drafts)), float)

    def in_common(self, drafts: Sequence[Ints]) -> Floats:
        """Draft by title: how many parts both have."""
        marks = np.zeros((len(drafts), len(self._hashes)))
        marks[self._found(drafts)] = 1
        return np.array([np.bincount(self._titles, own[self._columns], self._size) for own in marks])

    def _found(self, drafts: Sequence[Ints]) -> tuple[Ints, Ints]:
        columns, is_found = locate(self._hashes, np.concatenate(drafts))
        return _owners(drafts)[is_found], columns[is_found]


def _hashes(parts: Iterable[object]) -> Ints:
    return np.fromiter(set(map(hash, parts)), np.int64)


def _owners(parts: Sequence[Ints]) -> Ints:
    return np.repeat(np.arange(len(parts)), list(map(len, parts)))
