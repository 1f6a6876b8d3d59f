"""The sample's listings as the bits of an integer, where counting an intersection takes a microsecond."""

from functools import lru_cache, partial

import numpy as np

from kgrag.arrays import Sparse, row

KEPT = 4_096


class ListingSets:
    def __init__(self, by_node: Sparse, by_aspect: Sparse) -> None:
        self._every: int = (1 << by_node.shape[1]) - 1
        self.having = lru_cache(KEPT)(partial(_bits, by_node))
        self.giving = lru_cache(KEPT)(partial(_bits, by_aspect))
        self.count = lru_cache(8 * KEPT)(self._count)

    def _count(self, nodes: tuple[int, ...], aspect: int | None = None) -> int:
        """The listings that have all these nodes, and that give the aspect."""
        among = self._every if aspect is None else self.giving(aspect)
        for node in nodes:
            among &= self.having(node)
        return among.bit_count()


def _bits(matrix: Sparse, index: int) -> int:
    marks = np.zeros(matrix.shape[1], bool)
    marks[row(matrix, index)[0]] = True
    return int.from_bytes(np.packbits(marks, bitorder="little").tobytes(), "little")
