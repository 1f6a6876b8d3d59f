"""Random walks whose steps follow the edge weights, for all starts at once."""

import numpy as np

from kgrag.arrays import Ints, Sparse
from kgrag.graph.model import Edges, Nodes


def weighted_walks(counts: Sparse, starts: Ints, depth: int, random: np.random.Generator) -> Ints:
    """Walk by step: the nodes visited. Every start must have an edge.

    A node's outgoing weights all divide by its own count, so the raw counts give the same bias.
    """
    cumulative = np.concatenate([[0], np.cumsum(counts.data, dtype=np.int64)])
    walks = np.empty((len(starts), depth + 1), np.int32)
    walks[:, 0] = starts
    for step in range(depth):
        here = walks[:, step]
        drawn = random.integers(cumulative[counts.indptr[here]], cumulative[counts.indptr[here + 1]])
        walks[:, step + 1] = counts.indices[np.searchsorted(cumulative, drawn, side="right") - 1]
    return walks


def sentences(nodes: Nodes, edges: Edges, starts: Ints, depth: int, seed: int) -> list[list[str]]:
    """Walks for RDF2Vec: entity, relation, entity and so on. The relation is the target's aspect."""
    random = np.random.default_rng(seed)
    walks = weighted_walks(edges.counts, random.permutation(starts), depth, random)
    tokens = np.empty((len(walks), 2 * depth + 1), np.int32)
    tokens[:, ::2] = walks
    tokens[:, 1::2] = len(nodes) + nodes.aspects[walks[:, 1:]]
    names = np.array([str(token) for token in range(len(nodes) + len(nodes.aspect_keys))], object)
    return list(names[tokens].tolist())
