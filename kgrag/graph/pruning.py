"""Thins the edges of a large category, when the user has set no threshold for them.

Most of its pairs come from a few listings that paste a whole specification sheet. Each pair costs
twelve quads, and they crowd true values out of the context.
"""

from scipy.sparse import csr_array

from kgrag.arrays import Sparse, ranks, rows_of, with_data
from kgrag.graph.model import Edges, Nodes

MOST_PAIRS = 100_000
ALWAYS_KEPT = 3
KEPT_IF_REPEATED = 12


def prune(counts: Sparse, nodes: Nodes) -> Edges:
    """Keep each pair in which one node is among the other's commonest neighbours."""
    if counts.nnz <= 2 * MOST_PAIRS:
        return Edges(counts)
    rank = ranks(rows_of(counts), counts.data + nodes.counts[counts.indices] / (nodes.listings + 1))
    chosen = with_data(counts, (rank < ALWAYS_KEPT) | ((rank < KEPT_IF_REPEATED) & (counts.data > 1)))
    kept = csr_array(counts.multiply(chosen + chosen.T))
    kept.eliminate_zeros()
    kept.sort_indices()
    return Edges(kept, pruned=True)
