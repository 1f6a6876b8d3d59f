"""Tells the details of a title that the input settles from those that are only the likeliest."""

from collections import Counter
from itertools import chain, compress

import numpy as np

from kgrag.answers import Draft, Guess
from kgrag.arrays import expand, top
from kgrag.ranking.evidence import Evidence
from kgrag.tasks.brief import Brief
from kgrag.tasks.pieces import Piece
from kgrag.tasks.precedents import Precedents
from kgrag.tasks.wordings import Wording

SETTLED = 0.95
CUSTOMARY = 0.8
"""A plain word in this share of the matching titles, such as "Camera", is wording and no detail."""
ALTERNATIVES = 5


class Guesses:
    """A detail is settled if nearly all the listings that match the input have it, and at least two do."""

    def __init__(
        self, evidence: Evidence, precedents: Precedents, titles: list[Wording], brief: Brief
    ) -> None:
        self._nodes, self._brief = evidence.nodes, brief
        matching = precedents.complete & precedents.agrees
        self._has_matches = bool(matching.any())
        basis = precedents.listings[matching] if self._has_matches else precedents.listings
        held = evidence.sample.nodes
        self._values = np.bincount(held.indices[expand(held.indptr, basis)[1]], minlength=len(evidence.nodes))
        self._titles = int(matching.sum())
        self._words = Counter(chain.from_iterable(set(title.words) for title in compress(titles, matching)))

    def is_settled(self, piece: Piece) -> bool:
        if self._brief.gave(piece) or not any(map(str.isalnum, piece.text)):
            return True
        titles = min(self._words[word] for word in piece.words)
        if titles >= max(2, SETTLED * self._titles):
            return True
        if piece.nodes:
            extends_input = self._brief.nodes.issuperset(piece.nodes) and not self._has_matches
            return not extends_input and not any(map(self._is_unsure, piece.nodes))
        return piece.text.isalpha() and titles >= max(3, CUSTOMARY * self._titles)

    def marked(self, pieces: list[Piece]) -> Draft:
        guessed, start = [], 0
        for piece in pieces:
            if not self.is_settled(piece):
                node = next(filter(self._is_unsure, piece.nodes), None)
                aspect = None if node is None else self._nodes.aspect_label(node)
                rivals = [] if node is None else self._rivals(node)
                alternatives = [self._nodes.labels[rival] for rival in rivals[:ALTERNATIVES]]
                span = (start, start + len(piece.text))
                guessed.append(Guess(text=piece.text, span=span, aspect=aspect, alternatives=alternatives))
            start += len(piece.text) + 1
        return Draft(title=" ".join(piece.text for piece in pieces), guessed=guessed)

    def _is_unsure(self, node: int) -> bool:
        if node in self._brief.nodes:
            return False
        if not self._has_matches:
            return True
        given = self._values[[node, *self._rivals(node)]].sum()
        return bool(self._values[node] < max(2, SETTLED * given))

    def _rivals(self, node: int) -> list[int]:
        """The aspect's other values among the listings, the commonest first."""
        values = self._nodes.values_of(int(self._nodes.aspects[node]))
        held = top(self._values[values.start : values.stop], len(values)) + values.start
        return [other for other in held.tolist() if other != node and other not in self._brief.excluded]
