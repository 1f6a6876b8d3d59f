"""Words a ranked candidate as a fact, with evidence that a person can check."""

from collections.abc import Iterator
from typing import NamedTuple

from kgrag.answers import Fact, Support
from kgrag.arrays import Bools, Floats, Ints
from kgrag.ontology.iris import name_key
from kgrag.ranking.clues import Clues
from kgrag.ranking.evidence import Evidence
from kgrag.ranking.features import Table

SIMILAR_LISTINGS = (3, 10, 40)
CONVINCING = 0.9


class Candidate(NamedTuple):
    """A row of the table, as plain values."""

    text: int
    value: int
    aspect: int
    start: int
    stop: int
    anchor: int
    confidence: float
    is_close_call: bool
    is_vouched: bool


class _Count(NamedTuple):
    """Of the listings with all the anchors, `giving` give the aspect and `having` have the value."""

    having: int
    giving: int
    anchors: tuple[int, ...] | None
    """None stands for the most similar listings."""

    @property
    def strength(self) -> float:
        return self.having / (self.giving + 1)


def candidates_at(
    rows: Ints, table: Table, confidence: Floats, is_close: Bools, vouched: Bools
) -> list[Candidate]:
    candidates = table.candidates
    columns = (
        candidates.text,
        candidates.value,
        candidates.aspect,
        table.start,
        table.stop,
        table.anchor,
        confidence,
        is_close,
        vouched,
    )
    return list(map(Candidate, *(column[rows].tolist() for column in columns)))


class FactWriter:
    """Writes the facts of one batch."""

    def __init__(self, evidence: Evidence, clues: Clues, new_labels: list[str]) -> None:
        self._evidence = evidence
        self._nodes = evidence.nodes
        self._clues = clues
        self._new_labels = new_labels
        self._offsets = clues.batch.offsets.tolist()
        self._anchors: list[list[int]] = [[] for _ in clues.batch.readings]
        for text, node in zip(clues.anchors.text.tolist(), clues.anchors.node.tolist(), strict=True):
            self._anchors[text].append(node)

    def fact(self, candidate: Candidate) -> Fact:
        nodes, span, support, is_curated = self._nodes, None, None, False
        node = candidate.value if candidate.value < len(nodes) else None
        label = self._new_labels[candidate.value - len(nodes)] if node is None else nodes.labels[node]
        if candidate.start < 0:
            support = self._worded(self._support(candidate), candidate.aspect)
            evidence = f"in {support.listings} of {support.of} {support.among}"
        else:
            tokens, offset = self._clues.batch.readings[candidate.text].tokens, self._offsets[candidate.text]
            span = tokens.span(candidate.start - offset, candidate.stop - offset)
            typed = tokens.text[span[0] : span[1]]
            label = typed if node is not None and self._keeps_unit(candidate.aspect, typed, node) else label
            is_curated = candidate.is_vouched or (node is not None and self._was_merged(typed, node))
            remark = ", new to the graph" if node is None else ", a curated name" if is_curated else ""
            evidence = f'"{typed}" in the title{remark}'
        return Fact(
            aspect=nodes.aspect_labels[candidate.aspect],
            value=label,
            source="stated" if span else "inferred",
            confidence=round(candidate.confidence, 3),
            evidence=evidence,
            span=span,
            support=support,
            curated=is_curated or None,
            node=node,
            is_close_call=candidate.is_close_call,
        )

    def _was_merged(self, typed: str, node: int) -> bool:
        if not (merged := self._nodes.edits.merged):
            return False
        name = self._nodes.name(node)
        return merged.get((*name[:-1], name_key(typed))) == name

    def _keeps_unit(self, aspect: int, typed: str, node: int) -> bool:
        """Where sellers copy an aspect from the title, "3 Ounce" does not become "3 oz"."""
        traits = self._evidence.aspect_traits
        is_free_text = (
            typed[0].isdigit()
            and traits["usually_stated"][aspect] > 0.9
            and traits["usually_new"][aspect] > 0.15
        )
        return bool(is_free_text and self._nodes.find(aspect, typed) == node)

    def _support(self, candidate: Candidate) -> _Count:
        """The listings of the node that speaks most for the value, or better ones if they say too little."""
        best = self._count(candidate, () if candidate.anchor < 0 else (candidate.anchor,))
        if candidate.anchor >= 0 and best.strength < CONVINCING * candidate.confidence:
            best = max([best, *self._narrowed(candidate)], key=lambda count: count.strength)
        if candidate.anchor < 0 or best.strength < candidate.confidence / 2:
            best = max(best, self._among_similar(candidate), key=lambda count: count.strength)
        return best

    def _narrowed(self, candidate: Candidate) -> Iterator[_Count]:
        """The anchor's listings that also have one more of the text's nodes."""
        for other in self._anchors[candidate.text]:
            if other != candidate.anchor and self._nodes.aspects[other] != candidate.aspect:
                yield self._count(candidate, (candidate.anchor, other))

    def _count(self, candidate: Candidate, anchors: tuple[int, ...]) -> _Count:
        count = self._evidence.sets.count
        return _Count(count((*anchors, candidate.value)), count(anchors, candidate.aspect), anchors)

    def _among_similar(self, candidate: Candidate) -> _Count:
        sets, clues = self._evidence.sets, self._clues
        having, giving = sets.having(candidate.value), sets.giving(candidate.aspect)
        similar = clues.neighbours[candidate.text][clues.cosines[candidate.text] > 0].tolist()
        has = [having >> listing & 1 for listing in similar if giving >> listing & 1]
        counts = (_Count(sum(has[:depth]), len(has[:depth]), None) for depth in SIMILAR_LISTINGS)
        return max(counts, key=lambda count: count.strength)

    def _worded(self, count: _Count, aspect: int) -> Support:
        nodes = self._nodes
        named = " and ".join(
            f"{nodes.aspect_label(anchor)} {nodes.labels[anchor]}" for anchor in count.anchors or ()
        )
        among = (
            "most similar listings"
            if count.anchors is None
            else f"listings with {named}"
            if named
            else "listings"
        )
        if count.anchors is None or count.giving < self._evidence.sets.count(count.anchors):
            among += f" that give {nodes.aspect_labels[aspect]}"
        return Support(listings=count.having, of=count.giving, among=among)
