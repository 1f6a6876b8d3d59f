"""Gives new nodes vectors without moving the others, so that an update leaves answers steady."""

import numpy as np
from scipy.sparse import csr_array

from kgrag.arrays import Floats, rows_of, with_data
from kgrag.embedding.vectors import Vectors
from kgrag.graph.model import Edges, Nodes

MOST_NEW = 0.3
SHARPNESS = 4


def place(nodes: Nodes, edges: Edges, old_nodes: Nodes, old: Vectors) -> Vectors | None:
    """None if so much is new that it is better to learn the vectors again.

    A new value goes among the values of its aspect that have the same neighbours, as training would put it.
    """
    entities = _kept(old.entities, [old_nodes.numbers.get(name, -1) for name in nodes.numbers])
    relations = _kept(old.relations, [old_nodes.aspect_numbers.get(key, -1) for key in nodes.aspect_keys])
    is_connected = np.diff(edges.counts.indptr) > 0
    entities[~is_connected] = 0
    new = np.flatnonzero(is_connected & ~entities.any(axis=1))
    if len(new) > MOST_NEW * is_connected.sum():
        return None
    strengths = edges.counts.data / np.sqrt(nodes.counts[edges.counts.indices])
    lengths = np.sqrt(np.bincount(rows_of(edges.counts), strengths**2, len(nodes)))
    profiles = with_data(edges.counts, strengths / lengths[rows_of(edges.counts)])
    placed = profiles[new] @ entities * 1e-9  # decides only where no such value is found
    for aspect in np.unique(nodes.aspects[new]).tolist():
        is_of_aspect, values = nodes.aspects[new] == aspect, nodes.values_of(aspect)
        likeness = csr_array(profiles[new[is_of_aspect]] @ profiles[values.start : values.stop].T)
        placed[is_of_aspect] += likeness.power(SHARPNESS) @ entities[values.start : values.stop]
    if not placed.any(axis=1).all():
        return None
    entities[new] = placed / np.linalg.norm(placed, axis=1, keepdims=True)
    return Vectors(entities, relations)


def _kept(vectors: Floats, places: list[int]) -> Floats:
    """The rows at these places, and zeros for a place of -1."""
    return np.pad(vectors, ((0, 1), (0, 0)))[np.array(places, np.intp)]
