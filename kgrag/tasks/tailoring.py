"""Alters another listing's title so that it has the query's words and contradicts nothing given."""

from dataclasses import dataclass
from functools import cached_property

from kgrag.arrays import row
from kgrag.ranking.evidence import Evidence
from kgrag.tasks.consensus import words_of
from kgrag.tasks.pieces import Piece
from kgrag.tasks.subject import Subject
from kgrag.text.keys import key
from kgrag.text.tokens import tokenize
from kgrag.text.units import UNITS

OFTEN_IN_TITLES = 0.3


@dataclass(frozen=True)
class Brief:
    """What a title must say."""

    query_pieces: list[Piece]
    known_pieces: list[Piece]
    """The seller's values that the query lacks, of the aspects that titles often state."""
    nodes: set[int]
    aspects: set[int]
    """The single-valued aspects that the input settles."""
    known_aspects: dict[Piece, int]

    @classmethod
    def of(cls, subject: Subject, query_pieces: list[Piece], evidence: Evidence) -> "Brief":
        graph, linked = evidence.nodes, {node for piece in query_pieces for node in piece.nodes}
        in_query = {graph.aspects[node] for node in linked}
        known = {
            Piece(given.value, () if given.node is None else (given.node,)): given.aspect
            for given in subject.given
            if given.aspect is not None and given.aspect not in in_query
            if evidence.aspect_traits["usually_stated"][given.aspect] >= OFTEN_IN_TITLES
            if key(given.value) not in evidence.curation.yes_or_no
            and key(given.value) not in key(subject.request.text)
        }
        settled = {int(aspect) for aspect in in_query if graph.single_valued[aspect]}
        settled |= {given.aspect for given in subject.given if given.aspect is not None}
        return cls(query_pieces, list(known), linked.union(subject.known_nodes), settled, known)

    @cached_property
    def words(self) -> set[str]:
        return set(words_of(self.query_pieces + self.known_pieces))

    def gave(self, piece: Piece) -> bool:
        return self.words.issuperset(words_of([piece]))


def tailor(
    template: list[Piece], brief: Brief, evidence: Evidence, is_exact: bool
) -> tuple[list[Piece], set[Piece]]:
    """The altered title, and the pieces of it that must stay."""
    aspects = evidence.nodes.aspects
    title: list[Piece | None] = list(dict.fromkeys(template))
    required: set[Piece] = set()

    def clashes(piece: Piece) -> bool:
        return any(node not in brief.nodes and aspects[node] in brief.aspects for node in piece.nodes)

    def refines(piece: Piece) -> bool:
        """Whether it extends the query's value, as "Reverso Tribute" does "Reverso"."""
        own = set(words_of([piece]))
        return any(p.nodes and own > set(words_of([p])) for p in brief.query_pieces)

    usable = [piece for piece in template if not clashes(piece) or brief.gave(piece) or refines(piece)]
    after = -1
    for wanted in brief.query_pieces + brief.known_pieces:
        holders = [next((p for p in usable if word in words_of([p])), None) for word in words_of([wanted])]
        if None not in holders:
            required.update(piece for piece in holders if piece)
            after = title.index(holders[-1])
            continue
        own_aspects = {aspects[node] for node in wanted.nodes} | {brief.known_aspects.get(wanted)}
        places = [
            at
            for at, piece in enumerate(title)
            if piece and piece not in required
            if any(aspects[node] in own_aspects for node in piece.nodes) or _alike(piece.text, wanted.text)
        ]
        if places:
            after, replaced = places[0], title[places[0]]
            usable = [piece for piece in usable if piece != replaced]
            title[after] = wanted
        else:
            after = _place_for(wanted, title, after, evidence)
            title.insert(after, wanted)
        required.add(wanted)
    quantities = {_quantity(piece.text) for piece in brief.query_pieces if not piece.nodes} - {None}
    kept = [
        piece
        for piece in title
        if piece in required
        or (
            piece in usable
            and not clashes(piece)
            and _quantity(piece.text) not in quantities
            and (is_exact or _fits(piece, brief, evidence))
        )
    ]
    return [piece for piece in kept if piece], required


def _alike(one: str, other: str) -> bool:
    """The same thing in another spelling, or another thing of the same pattern: "D3100" and "D9999"."""
    if key(one) == key(other):
        return True
    patterns = [["9" if word.isdigit() else word for word in tokenize(text).words] for text in (one, other)]
    return "9" in patterns[0] and len(other) > 2 and patterns[0] == patterns[1]


def _quantity(text: str) -> str | None:
    words = tokenize(text).words
    return words[-1] if len(words) > 1 and words[-1] in UNITS and words[-2].isdigit() else None


def _place_for(wanted: Piece, title: list[Piece | None], after: int, evidence: Evidence) -> int:
    """After the query's previous word. A brand or a model goes no later than the first other value."""
    if after >= 0:
        return after + 1
    is_name = [
        bool(p and p.nodes) and evidence.is_identity[evidence.nodes.aspects[p.nodes[0]]]
        for p in (wanted, *title)
        if p
    ]
    if is_name[0] or not wanted.nodes:
        return 0
    return next((at for at, named in enumerate(is_name[1:]) if not named), len(title))


def _fits(piece: Piece, brief: Brief, evidence: Evidence) -> bool:
    """Whether a piece from another product's title may hold of this one."""
    return all(
        node in row(evidence.statistics.together, given)[0] for node in piece.nodes for given in brief.nodes
    )
