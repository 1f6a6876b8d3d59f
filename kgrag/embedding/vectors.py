"""A category's RDF2Vec vectors, and the nodes nearest to one."""

from dataclasses import dataclass

import numpy as np

from kgrag.arrays import Floats, top
from kgrag.graph.model import Nodes

LEAST_RELATIVE_STOCK = 0.01


@dataclass(frozen=True)
class Vectors:
    """Rows of length one, so that a dot product is a cosine."""

    entities: Floats
    relations: Floats

    def cosines(self, node: int, others: range) -> Floats:
        return np.asarray(self.entities[others.start : others.stop] @ self.entities[node])

    def similar(self, nodes: Nodes, node: int, count: int) -> list[tuple[int, float]]:
        """The values of the same aspect with the highest cosine.

        One with under a hundredth of the node's listings is passed over: it is mostly a seller's slip.
        The curator's substitutes come first.
        """
        others = nodes.values_of(int(nodes.aspects[node]))
        cosines = self.cosines(node, others)
        stocked = nodes.counts[others.start : others.stop] >= LEAST_RELATIVE_STOCK * nodes.counts[node]
        scores = np.where(stocked & (cosines != 0), cosines + 2, 0)
        scores[[other - others.start for other in nodes.rules.substitutes(node)]] += 4
        scores[[other - others.start for other in (node, *nodes.rules.never_substitutes(node))]] = 0
        return [(others[at], float(cosines[at])) for at in top(scores, count)]
