"""Alters another listing's title so that it has the query's words and contradicts nothing given."""

import re
from collections.abc import Callable
from functools import lru_cache

from kgrag.arrays import row
from kgrag.ranking.evidence import Evidence
from kgrag.tasks.brief import Brief
from kgrag.tasks.pieces import Piece, words_of
from kgrag.text.keys import key
from kgrag.text.tokens import tokenize
from kgrag.text.units import PLAIN_UNITS


class Tailor:
    """Alters titles to one brief. It adds only the pieces that `admits` passes."""

    def __init__(self, brief: Brief, evidence: Evidence, admits: Callable[[Piece, bool], bool]) -> None:
        self._admits = admits
        self._brief, self._evidence, self._aspects = brief, evidence, evidence.nodes.aspects
        self._units = {_unit(piece.text) for piece in brief.query_pieces if not piece.nodes} - {None}
        self._rules = evidence.nodes.rules
        self._allows = lru_cache(None)(self._may_hold)

    def alter(self, template: list[Piece], is_exact: bool) -> tuple[list[Piece], set[Piece]]:
        """The altered title, and the pieces of it that must stay. An exact template has all of the input."""
        title, required, after = list(template), set[Piece](), -1
        for wanted in (*self._brief.query_pieces, *self._brief.known_pieces):
            if holder := self._holder(wanted, title, is_exact, after):
                required.update(title[at] for at in holder)
                after = holder[-1]
                continue
            places = (at for at, p in enumerate(title) if p not in required and self._replaces(wanted, p))
            place = next(places, None)
            after = self._place_for(wanted, title, after) if place is None else place
            title[after : after + (place is not None)] = [wanted]
            required.add(wanted)
        kept = [piece for piece in title if piece in required or self._allows(piece, is_exact)]
        return _without_repeats(self._compatible(kept, required) if self._rules else kept, required), required

    def _compatible(self, pieces: list[Piece], required: set[Piece]) -> list[Piece]:
        """Of two borrowed values that the curation says never go together, the first stays."""
        kept, excluded = [], set[int]()
        for piece in pieces:
            if piece in required or excluded.isdisjoint(piece.nodes):
                kept.append(piece)
                excluded.update(*map(self._rules.excluded, piece.nodes))
        return kept

    def _holder(self, wanted: Piece, title: list[Piece], is_exact: bool, after: int) -> list[int]:
        """The pieces that already have these words, in a row."""
        words, size, found = words_of(title), len(wanted.words), []
        if wanted.words[0] not in words:
            return []
        owners = [at for at, piece in enumerate(title) for _ in piece.words]
        for at, word in enumerate(words):
            if word == wanted.words[0] and words[at : at + size] == wanted.words:
                holders = owners[at : at + size]
                if all(self._brief.gave(title[n]) or self._allows(title[n], is_exact) for n in holders):
                    found.append(holders)
        return min(found, key=lambda holders: holders[0] < after, default=[])

    def _may_hold(self, piece: Piece, is_exact: bool) -> bool:
        """Whether a piece of another title may hold of this item."""
        brief, together = self._brief, self._evidence.statistics.together
        if not self._admits(piece, is_exact):
            return False
        new = [node for node in piece.nodes if node not in brief.nodes]
        if self._rules and any(
            node in brief.excluded or self._rules.never_inferred[self._aspects[node]] for node in new
        ):
            return False
        if any(self._aspects[node] in brief.aspects for node in new):
            return (
                is_exact and self._extends_query(piece) and brief.known_aspects.isdisjoint(self._aspects[new])
            )
        if self._units and _unit(piece.text) in self._units:
            return False
        if is_exact or (piece.nodes and not new):
            return True
        if not piece.nodes:  # another product's number says nothing of this one
            return not any(map(str.isdigit, piece.text))
        return all(node in row(together, given)[0] for node in new for given in brief.nodes)

    def _extends_query(self, piece: Piece) -> bool:
        """As "Reverso Tribute" extends "Reverso"."""
        return any(asked.nodes and set(asked.words) < set(piece.words) for asked in self._brief.query_pieces)

    def _replaces(self, wanted: Piece, piece: Piece) -> bool:
        """Whether they give one aspect, one holds the other, or they are alike as "D3100" and "D99" are."""
        aspects = {self._aspects[node] for node in wanted.nodes} | {self._brief.piece_aspects.get(wanted)}
        if any(self._aspects[node] in aspects for node in piece.nodes) or key(piece.text) == key(wanted.text):
            return True
        if set(wanted.words) < set(piece.words) or (
            len(wanted.text) > 2 and wanted.text in _numbers(piece.text)
        ):
            return True
        return (
            "9" in _pattern(wanted.text)
            and len(wanted.text) > 2
            and _pattern(piece.text) == _pattern(wanted.text)
        )

    def _place_for(self, wanted: Piece, title: list[Piece], after: int) -> int:
        """After the query's previous word. A first word that is a detail follows the brand and the model."""
        if after >= 0 or not wanted.nodes or self._is_name(wanted):
            return after + 1
        return max((at + 1 for at, piece in enumerate(title[:4]) if self._is_name(piece)), default=0)

    def _is_name(self, piece: Piece) -> bool:
        return any(self._evidence.is_identity[self._aspects[node]] for node in piece.nodes)


def _without_repeats(pieces: list[Piece], required: set[Piece]) -> list[Piece]:
    """Sellers say things twice. The first stays, or the one that the input calls for."""
    kept: list[Piece] = []
    said = {word for piece in required for word in piece.words}
    named = {node for piece in required for node in piece.nodes}
    for piece in dict.fromkeys(pieces):
        is_new = not said.issuperset(piece.words) and not (piece.nodes and named.issuperset(piece.nodes))
        if piece in required or is_new:
            kept.append(piece)
            said.update(piece.words)
            named.update(piece.nodes)
    return kept


@lru_cache(maxsize=1 << 14)
def _pattern(text: str) -> tuple[str, ...]:
    return tuple("9" if word.isdigit() else word for word in tokenize(text).words)


def _numbers(text: str) -> list[str]:
    return re.findall(r"\d+", text)


def _unit(text: str) -> str | None:
    pattern = _pattern(text)
    return pattern[-1] if pattern[-2:-1] == ("9",) and pattern[-1] in PLAIN_UNITS else None
