"""What the titles of like listings agree on, and how well a draft agrees with them."""

from collections.abc import Collection, Sequence
from itertools import pairwise

import numpy as np

from kgrag.arrays import Floats
from kgrag.tasks.pieces import Piece, words_of
from kgrag.tasks.wordings import EDGE, Tally, Wording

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

_Path = tuple[float, str, list[Piece]]


class Consensus:
    """The weighted share of the titles that have each word, and each run of words."""

    def __init__(self, titles: Sequence[Wording], weights: Floats, query: Sequence[Piece]) -> None:
        self._weights = weights = weights / weights.sum()
        self._singles = Tally([title.singles for title in titles], weights)
        self._runs = Tally([title.runs for title in titles], weights)
        self._word_shares = self._singles.by_hash()
        self._pair_shares = Tally([title.pairs for title in titles], weights).by_hash()
        self._sizes = np.array([len(title.singles) for title in titles])
        self._length = float(weights @ [len(title.words) for title in titles])
        self._query_pairs = {pair for pair in pairwise(words_of(query)) if hash(pair) in self._pair_shares}
        self._one_vote = float(weights[0])
        self._worths: dict[Piece, float] = {}

    def share(self, word: str) -> float:
        return self._word_shares.get(hash(word), 0)

    def may_end_with(self, piece: Piece) -> bool:
        return hash((piece.words[-1], EDGE)) in self._pair_shares

    def promise(self) -> Floats:
        """For each of the titles, how much it has that is worth keeping."""
        return self._singles.excess(WORTHWHILE)

    def worth(self, piece: Piece) -> float:
        if (worth := self._worths.get(piece)) is None:
            cost = WORTHWHILE + (0 if piece.nodes else CHATTER * self._one_vote * (1 - WORTHWHILE))
            inner = sum([self._pair_shares.get(hash(pair), 0) for pair in pairwise(piece.words)])
            worth = sum([self.share(word) - cost for word in piece.words]) + PAIR_BONUS * inner
            self._worths[piece] = worth
        return worth

    def trim(self, pieces: Sequence[Piece], required: Collection[Piece], thrift: float) -> list[Piece]:
        """The best choice among the pieces, in their order. `thrift` is an extra cost for each word."""
        paths: list[_Path] = [(0, EDGE, [])]
        for piece in pieces:
            score, chosen = self._best(paths, piece.words[0])
            path = (score + self.worth(piece) - thrift * len(piece.words), piece.words[-1], [*chosen, piece])
            paths = [path] if piece in required else [*paths, path]
        return self._best(paths, EDGE)[1]

    def agreement(self, drafts: Sequence[Wording]) -> Floats:
        """The words and the runs that each draft can expect to share with the seller's own title."""
        singles = [draft.singles for draft in drafts]
        shared, sizes = self._singles.in_common(singles), np.array([[len(own)] for own in singles])
        overlap = (shared / (sizes + self._sizes - shared)) @ self._weights
        lengths = np.array([len(draft.words) for draft in drafts])
        runs = self._runs.totals([draft.runs for draft in drafts]) / (3 * np.maximum(self._length, lengths))
        fullness = np.minimum(lengths / max(self._length, 1), 1)
        return np.asarray(overlap + PHRASING * runs + FULLNESS * fullness - list(map(self._flaws, drafts)))

    def _flaws(self, draft: Wording) -> float:
        parted = len(self._query_pairs.difference(pairwise(draft.words)))
        chatter = sum([not own.nodes and self.share(own.words[0]) <= self._one_vote for own in draft.pieces])
        return PARTING * parted + CHATTER * self._one_vote * chatter / len(draft.words)

    def _best(self, paths: list[_Path], word: str) -> tuple[float, list[Piece]]:
        best, chosen = -np.inf, paths[0][2]
        for score, last, pieces in paths:
            joined = score + (PAIR_BONUS * self._pair_shares.get(hash((last, word)), 0) or -STRANGE_PAIR)
            if joined > best:
                best, chosen = joined, pieces
        return best, chosen
