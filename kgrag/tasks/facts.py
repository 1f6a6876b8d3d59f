"""Words a ranked candidate as a fact, with evidence that a person can check."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from kgrag.answers import Fact, Support
from kgrag.arrays import Bools, Floats, cells, row
from kgrag.ranking.clues import Clues
from kgrag.ranking.evidence import Evidence
from kgrag.ranking.features import Table

SIMILAR_LISTINGS = (3, 10, 40)
CONVINCING = 0.9


@dataclass(frozen=True)
class FactWriter:
    """Writes the facts of one batch."""

    evidence: Evidence
    clues: Clues
    table: Table
    confidence: Floats
    is_close_call: Bools
    vouched: Bools

    def fact(self, at: int) -> Fact:
        candidates, nodes = self.table.candidates, self.evidence.nodes
        value, is_node = int(candidates.value[at]), candidates.is_node[at]
        label = nodes.labels[value] if is_node else candidates.new_labels[value - len(nodes)]
        fact = partial(
            Fact,
            aspect=nodes.aspect_labels[candidates.aspect[at]],
            confidence=round(float(self.confidence[at]), 3),
            node=value if is_node else None,
            is_close_call=bool(self.is_close_call[at]),
        )
        if self.table.start[at] < 0:
            support = self._support(at, value)
            evidence = f"in {support.listings} of {support.of} {support.among}"
            return fact(value=label, source="inferred", evidence=evidence, support=support)
        text = candidates.text[at]
        tokens, offset = self.clues.batch.readings[text].tokens, self.clues.batch.offsets[text]
        start, stop = tokens.span(self.table.start[at] - offset, self.table.stop[at] - offset)
        typed = tokens.text[start:stop]
        if is_node and self._keeps_unit(candidates.aspect[at], typed, value):
            label = typed
        evidence = f'"{typed}" in the title' + ("" if is_node else ", new to the graph")
        if self.vouched[at]:
            return fact(
                value=label,
                source="stated",
                evidence=f"{evidence}, a curated name",
                span=(start, stop),
                curated=True,
            )
        return fact(value=label, source="stated", evidence=evidence, span=(start, stop))

    def _keeps_unit(self, aspect: int, typed: str, node: int) -> bool:
        """Where sellers copy an aspect from the title, "3 Ounce" does not become "3 oz"."""
        traits, nodes = self.evidence.aspect_traits, self.evidence.nodes
        is_free_text = traits["usually_stated"][aspect] > 0.9 and traits["usually_new"][aspect] > 0.15
        return bool(is_free_text and typed[0].isdigit() and nodes.find(aspect, typed) == node)

    def _support(self, at: int, node: int) -> Support:
        """The listings of the node that speaks most for the value, or better ones if they say too little."""
        table, counts = self.table, self.evidence.statistics
        text, aspect, anchor = table.candidates.text[at], table.candidates.aspect[at], int(table.anchor[at])
        if anchor < 0:
            options = [
                self._among(
                    [],
                    aspect,
                    counts.node_counts[node],
                    counts.aspect_counts[aspect],
                    len(self.evidence.sample),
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
            if _strength(options[0]) < CONVINCING * self.confidence[at]:
                options += self._narrowed(text, anchor, aspect, node)
        if max(map(_strength, options)) < self.confidence[at] / 2 or anchor < 0:
            options.append(self._among_similar(text, aspect, node))
        return max(options, key=_strength)

    def _narrowed(self, text: int, anchor: int, aspect: int, node: int) -> Iterator[Support]:
        """The anchor's listings that also have one more of the text's nodes."""
        holders, anchors, nodes = self.evidence.holders, self.clues.anchors, self.evidence.nodes
        listings = row(holders.listings, anchor)[0]
        gives = cells(self.evidence.sample.aspects, listings, np.full(len(listings), aspect)) > 0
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
        nodes = self.evidence.nodes
        named = " and ".join(f"{nodes.aspect_label(anchor)} {nodes.labels[anchor]}" for anchor in anchors)
        among = f"listings with {named}" if anchors else "listings"
        if giving < listings:
            among += f" that give {nodes.aspect_labels[aspect]}"
        return Support(listings=int(having), of=int(giving), among=among)

    def _among_similar(self, text: int, aspect: int, node: int) -> Support:
        sample = self.evidence.sample
        listings = self.clues.neighbours[text][self.clues.cosines[text] > 0]
        listings = listings[cells(sample.aspects, listings, np.full(len(listings), aspect)) > 0]
        has = cells(sample.nodes, listings, np.full(len(listings), node))
        depth = max(SIMILAR_LISTINGS, key=lambda depth: has[:depth].sum() / (len(has[:depth]) + 1))
        among = f"most similar listings that give {self.evidence.nodes.aspect_labels[aspect]}"
        return Support(listings=int(has[:depth].sum()), of=len(has[:depth]), among=among)


def _strength(support: Support) -> float:
    return support.listings / (support.of + 1)
