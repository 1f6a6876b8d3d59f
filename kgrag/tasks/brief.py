"""What the input asks of a title."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from kgrag.ranking.evidence import Evidence
from kgrag.tasks.pieces import Piece, words_of
from kgrag.tasks.slots import Slot
from kgrag.tasks.subject import Subject
from kgrag.text.keys import key

OFTEN_IN_TITLES = 0.3


@dataclass(frozen=True)
class Brief:
    """What a title must say."""

    query_pieces: list[Piece]
    known_pieces: list[Piece]
    """The seller's values that the query lacks and that titles often state."""
    piece_aspects: dict[Piece, int]
    """The aspect of each of those pieces whose nodes may not tell it."""
    nodes: set[int]
    aspects: set[int]
    """The aspects that the input settles."""
    known_aspects: set[int]
    excluded: set[int]
    """What the curation says never goes with the nodes."""

    @classmethod
    def of(
        cls, subject: Subject, cut: Iterable[tuple[int, int, Piece]], absent: list[Slot], evidence: Evidence
    ) -> "Brief":
        """`cut` is the query in pieces, and `absent` its values that the graph lacks."""
        graph, spans, starts = evidence.nodes, list(cut), subject.reading.tokens.starts
        new = {
            piece: slot.aspect
            for slot in absent
            for start, end, piece in spans
            if start <= starts[slot.start] < end
        }
        linked = {node for *_, piece in spans for node in piece.nodes}
        in_query = {int(graph.aspects[node]) for node in linked}.union(new.values())
        givens = [(given, given.aspect) for given in subject.given if given.aspect is not None]
        known = {
            Piece.of(given.value, () if given.node is None else (given.node,)): aspect
            for given, aspect in givens
            if aspect not in in_query and evidence.aspect_traits["usually_stated"][aspect] >= OFTEN_IN_TITLES
            if key(given.value) not in evidence.word_lists.yes_or_no
            if key(given.value) not in key(subject.request.text)
        }
        # A brand that the shop lacks has none of the shop's models.
        new_aspects = [*new.values(), *(aspect for given, aspect in givens if given.node is None)]
        narrower = evidence.is_identity & (evidence.breadth < evidence.breadth[new_aspects].max(initial=0))
        known_aspects = {aspect for _, aspect in givens}
        settled = {a for a in in_query if graph.single_valued[a]}.union(
            known_aspects, narrower.nonzero()[0].tolist()
        )
        pieces = [piece for *_, piece in spans]
        nodes = linked.union(subject.known_nodes)
        excluded = set[int]().union(*map(graph.rules.excluded, nodes))
        return cls(pieces, list(known), new | known, nodes, settled, known_aspects, excluded)

    def gave(self, piece: Piece) -> bool:
        return self._words.issuperset(piece.words)

    @cached_property
    def _words(self) -> set[str]:
        return set(words_of([*self.query_pieces, *self.known_pieces]))
