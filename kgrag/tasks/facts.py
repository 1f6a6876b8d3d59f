"""Words a ranked candidate as a fact, with evidence that a person can check."""

from collections.abc import Iterator

import numpy as np

from kgrag.answers import Fact, Support
from kgrag.arrays import Floats, cells, row
from kgrag.ranking.clues import Clues
from kgrag.ranking.evidence import Evidence
from kgrag.ranking.features import Table

SIMILAR_LISTINGS = (3, 10, 40)
CONVINCING = 0.9


class FactWriter:
    """Writes the facts of one batch."""

    def __init__(self, evidence: Evidence, clues: Clues, table: Table, confidence: Floats) -> None:
        self._evidence, self._clues, self._table, self._confidence = evidence, clues, table, confidence

    def fact(self, at: int) -> Fact:
        candidates, nodes = self._table.candidates, self._evidence.nodes
        aspect, value = nodes.aspect_labels[candidates.aspect[at]], int(candidates.value[at])
        label = nodes.labels[value] if value < len(nodes) else candidates.new_labels[value - len(nodes)]
        confidence = round(float(self._confidence[at]), 3)
        if self._table.start[at] < 0:
            support = self._support(at, value)
            evidence = f"in {support.listings} of {support.of} {support.among}"
            return Fact(
                aspect=aspect,
                value=label,
                source="inferred",
                confidence=confidence,
                evidence=evidence,
                support=support,
            )
        text = candidates.text[at]
        tokens, offset = self._clues.batch.readings[text].tokens, self._clues.batch.offsets[text]
        start, stop = tokens.span(self._table.start[at] - offset, self._table.stop[at] - offset)
        typed = tokens.text[start:stop]
        if value < len(nodes) and self._keeps_unit(candidates.aspect[at], typed, value):
            label = typed
        evidence = f'"{typed}" in the title' + (", new to the graph" if value >= len(nodes) else "")
        return Fact(
            aspect=aspect,
            value=label,
            source="stated",
            confidence=confidence,
            evidence=evidence,
            span=(start, stop),
        )

    def _keeps_unit(self, aspect: int, typed: str, node: int) -> bool:
        """Where sellers copy an aspect from the title, "3 Ounce" does not become "3 oz"."""
        traits, nodes = self._evidence.aspect_traits, self._evidence.nodes
        is_free_text = traits["usually_stated"][aspect] > 0.9 and traits["usually_new"][aspect] > 0.15
        return bool(is_free_text and typed[0].isdigit() and nodes.find(aspect, typed) == node)

    def _support(self, at: int, node: int) -> Support:
        """The listings of the node that speaks most for the value, or better ones if they say too little."""
        table, counts = self._table, self._evidence.statistics
        text, aspect, anchor = table.candidates.text[at], table.candidates.aspect[at], int(table.anchor[at])
        if anchor < 0:
            options = [
                self._among(
                    [],
                    aspect,
                    counts.node_counts[node],
                    counts.aspect_counts[aspect],
                    len(self._evidence.sample),
                )
            ]
        else:
            options = [
                self._among(
                    [anchor],
                    aspect,
                    table.anchor_both[at],
                    table.anchor_given[at],
                    counts.node_counts[anchor],
                )
            ]
            if _strength(options[0]) < CONVINCING * self._confidence[at]:
                options += self._narrowed(text, anchor, aspect, node)
        if max(map(_strength, options)) < self._confidence[at] / 2 or anchor < 0:
            options.append(self._among_similar(text, aspect, node))
        return max(options, key=_strength)

    def _narrowed(self, text: int, anchor: int, aspect: int, node: int) -> Iterator[Support]:
        """The anchor's listings that also have one more of the text's nodes."""
        holders, anchors, nodes = self._evidence.holders, self._clues.anchors, self._evidence.nodes
        listings = row(holders.listings, anchor)[0]
        gives = cells(self._evidence.sample.aspects, listings, np.full(len(listings), aspect)) > 0
        has = holders.having([node])[listings]
        for other in anchors.node[anchors.text == text].tolist():
            if other != anchor and nodes.aspects[other] != aspect:
                both = holders.having([other])[listings]
                yield self._among(
                    [anchor, other], aspect, (both & has).sum(), (both & gives).sum(), both.sum()
                )

    def _among(
        self, anchors: list[int], aspect: int, having: float, giving: float, listings: float
    ) -> Support:
        nodes = self._evidence.nodes
        named = " and ".join(f"{nodes.aspect_label(anchor)} {nodes.labels[anchor]}" for anchor in anchors)
        among = f"listings with {named}" if anchors else "listings"
        if giving < listings:
            among += f" that give {nodes.aspect_labels[aspect]}"
        return Support(listings=int(having), of=int(giving), among=among)

    def _among_similar(self, text: int, aspect: int, node: int) -> Support:
        sample = self._evidence.sample
        listings = self._clues.neighbours[text][self._clues.cosines[text] > 0]
        listings = listings[cells(sample.aspects, listings, np.full(len(listings), aspect)) > 0]
        has = cells(sample.nodes, listings, np.full(len(listings), node))
        depth = max(SIMILAR_LISTINGS, key=lambda depth: has[:depth].sum() / (len(has[:depth]) + 1))
        among = f"most similar listings that give {self._evidence.nodes.aspect_labels[aspect]}"
        return Support(listings=int(has[:depth].sum()), of=len(has[:depth]), among=among)


def _strength(support: Support) -> float:
    return support.listings / (support.of + 1)
