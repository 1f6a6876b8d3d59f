"""What the titles of similar listings agree on, and the draft that agrees with them most."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise

from kgrag.tasks.pieces import Piece

WORTHWHILE = 0.27
"""A word earns its place when about this share of the titles have it."""
PAIR_BONUS = 0.3
STRANGE_PAIR = 0.15
_EDGE = ""


class Consensus:
    """The weighted share of titles that have each word, and each pair of adjacent words."""

    def __init__(self, titles: Sequence[Sequence[Piece]], weights: Sequence[float]) -> None:
        total = sum(weights)
        self._titles = [
            (set(words_of(title)), weight / total) for title, weight in zip(titles, weights, strict=True)
        ]
        self.words: dict[str, float] = defaultdict(float)
        self._pairs: dict[tuple[str, str], float] = defaultdict(float)
        for title, (words, weight) in zip(titles, self._titles, strict=True):
            for word in words:
                self.words[word] += weight
            for pair in set(pairwise([_EDGE, *words_of(title), _EDGE])):
                self._pairs[pair] += weight

    def worth(self, piece: Piece) -> float:
        words = words_of([piece])
        inner = sum(self._pairs.get(pair, 0) for pair in pairwise(words))
        return sum(self.words.get(word, 0) - WORTHWHILE for word in words) + PAIR_BONUS * inner

    def trim(self, pieces: Sequence[Piece], required: Callable[[Piece], bool]) -> tuple[float, list[Piece]]:
        """The best choice among the pieces, in their order, with its score."""
        words = [words_of([piece]) for piece in pieces]
        # Each path is a score, its last word, and its pieces. None may pass over a required piece.
        paths: list[tuple[float, str, list[Piece]]] = [(0, _EDGE, [])]
        for piece, own in zip(pieces, words, strict=True):
            score, chosen = self._best(paths, own[0])
            path = (score + self.worth(piece), own[-1], [*chosen, piece])
            paths = [path] if required(piece) else [*paths, path]
        return self._best(paths, _EDGE)

    def _best(self, paths: list[tuple[float, str, list[Piece]]], word: str) -> tuple[float, list[Piece]]:
        shares = [self._pairs.get((last, word), 0) for _, last, _ in paths]
        scores = [
            path[0] + (PAIR_BONUS * share or -STRANGE_PAIR) for path, share in zip(paths, shares, strict=True)
        ]
        best = scores.index(max(scores))
        return scores[best], paths[best][2]


def words_of(pieces: Sequence[Piece]) -> list[str]:
    return " ".join(piece.text for piece in pieces).casefold().split()
