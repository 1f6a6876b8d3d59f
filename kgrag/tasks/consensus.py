"""What the titles of like listings agree on, and how well a draft agrees with them."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import pairwise

from kgrag.tasks.pieces import Piece, words_of

WORTHWHILE = 0.2
"""A word earns its place when about this share of the titles have it."""
PAIR_BONUS = 0.5
STRANGE_PAIR = 0.1
"""The cost of putting two words side by side that no title has so."""
CHATTER = 0.5
"""A word that names no value loses this much of one title's vote, since it may be one seller's alone."""
PHRASING = 0.3
FULLNESS = 0.15
"""Beside the words that a draft shares, what shared runs and a usual length are worth."""
PARTING = 0.04
"""The cost of parting two words of the query that titles have side by side."""
_EDGE = ""

_Path = tuple[float, str, list[Piece]]


class Consensus:
    """The weighted share of the titles that have each word, and each run of words."""

    def __init__(
        self, titles: Sequence[Sequence[Piece]], weights: Sequence[float], query: Sequence[Piece]
    ) -> None:
        total = sum(weights)
        merged: dict[tuple[str, ...], float] = defaultdict(float)
        for title, weight in zip(titles, weights, strict=True):
            merged[words_of(title)] += weight / total
        words: dict[str, float] = defaultdict(float)
        runs: dict[str, float] = defaultdict(float)
        self._titles = []
        for wording, weight in merged.items():
            distinct, inner, edges = _parts(wording)
            for word in distinct:
                words[word] += weight
            for run in inner + edges:
                runs[run] += weight
            self._titles.append((distinct, len(distinct), weight))
        self.words, self._runs = words, runs
        self._length = sum(len(wording) * weight for wording, weight in merged.items())
        self._query_pairs = {pair for pair in pairwise(words_of(query)) if " ".join(pair) in runs}
        self._one_vote = weights[0] / total
        self._worths: dict[Piece, float] = {}

    def worth(self, piece: Piece) -> float:
        if (worth := self._worths.get(piece)) is None:
            cost = WORTHWHILE + (0 if piece.nodes else CHATTER * self._one_vote * (1 - WORTHWHILE))
            inner = sum([self._runs.get(f"{one} {other}", 0) for one, other in pairwise(piece.words)])
            worth = sum([self.words.get(word, 0) - cost for word in piece.words]) + PAIR_BONUS * inner
            self._worths[piece] = worth
        return worth

    def trim(self, pieces: Sequence[Piece], required: Collection[Piece], thrift: float) -> list[Piece]:
        """The best choice among the pieces, in their order. `thrift` is an extra cost for each word."""
        paths: list[_Path] = [(0, _EDGE, [])]
        for piece in pieces:
            score, chosen = self._best(paths, piece.words[0])
            path = (score + self.worth(piece) - thrift * len(piece.words), piece.words[-1], [*chosen, piece])
            paths = [path] if piece in required else [*paths, path]
        return self._best(paths, _EDGE)[1]

    def agreement(self, pieces: Sequence[Piece]) -> float:
        """The words and the runs that a draft can expect to share with the seller's own title."""
        words = words_of(pieces)
        distinct, inner, _ = _parts(words)
        overlap = sum(
            [
                weight * (n := len(distinct & other)) / (len(distinct) + size - n)
                for other, size, weight in self._titles
            ]
        )
        runs = sum([self._runs.get(run, 0) for run in inner]) / (3 * max(self._length, len(words)))
        chatter = sum(
            not piece.nodes and self.words.get(piece.words[0], 0) <= self._one_vote for piece in pieces
        )
        parted = len(self._query_pairs.difference(pairwise(words)))
        fullness = min(len(words) / max(self._length, 1), 1)
        return (
            overlap
            + PHRASING * runs
            + FULLNESS * fullness
            - PARTING * parted
            - CHATTER * self._one_vote * chatter / len(words)
        )

    def _best(self, paths: list[_Path], word: str) -> tuple[float, list[Piece]]:
        scores = [
            score + (PAIR_BONUS * self._runs.get(f"{last} {word}", 0) or -STRANGE_PAIR)
            for score, last, _ in paths
        ]
        best = scores.index(max(scores))
        return scores[best], paths[best][2]


@lru_cache(maxsize=1 << 13)
def _parts(words: tuple[str, ...]) -> tuple[frozenset[str], list[str], list[str]]:
    """A title's distinct words, its distinct runs of two to four, and its two ends as runs."""
    runs = (words[at : at + size] for size in (2, 3, 4) for at in range(len(words) - size + 1))
    ends = [f"{_EDGE} {words[0]}", f"{words[-1]} {_EDGE}"] if words else []
    return frozenset(words), list(dict.fromkeys(map(" ".join, runs))), ends
