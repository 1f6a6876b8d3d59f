"""Learns a vector for every node and every relation of a category."""

from importlib.util import find_spec

import numpy as np

from kgrag.embedding.vectors import Vectors
from kgrag.embedding.walks import sentences
from kgrag.graph.model import Edges, Nodes

DIMENSIONS = 48
DEPTH = 3
WALKS_A_NODE = (8, 100)
# One worker, because more would make the vectors differ from run to run.
_WORD2VEC = {"sg": 1, "window": 4, "epochs": 3, "alpha": 0.1, "negative": 10, "min_count": 0, "workers": 1}
_PYRDF2VEC_IMPORTS = (
    "pyrdf2vec",
    "aiohttp",
    "attr",
    "cachetools",
    "community",
    "nest_asyncio",
    "networkx",
    "rdflib",
)


def available_embedder() -> str:
    """pyRDF2Vec where it can be imported. Otherwise gensim, which is what its embedder calls."""
    return "pyRDF2Vec" if all(map(find_spec, _PYRDF2VEC_IMPORTS)) else "gensim"


def embed(nodes: Nodes, edges: Edges, seed: int, embedder: str, walks: int) -> Vectors:
    """A node with no edge gets a zero vector, which is similar to nothing."""
    table = np.zeros((len(nodes) + len(nodes.aspect_keys), DIMENSIONS), np.float32)
    connected = np.flatnonzero(np.diff(edges.counts.indptr))
    if len(connected):
        each = int(np.clip(walks // len(connected), *WALKS_A_NODE))

        def walk(entities: list[str]) -> list[list[str]]:
            return sentences(nodes, edges, np.array(entities, np.intp).repeat(each), DEPTH, seed)

        options = {**_WORD2VEC, "vector_size": DIMENSIONS, "seed": seed % 2**32}
        entities = [str(node) for node in connected]
        if embedder == "pyRDF2Vec":
            from kgrag.embedding.rdf2vec import fit

            words = fit(walk, entities, DEPTH, options)
        else:
            from gensim.models import Word2Vec

            words = Word2Vec(walk(entities), **options).wv
        centred = words.vectors - words.vectors.mean(axis=0)
        table[np.array(words.index_to_key, np.intp)] = centred / np.linalg.norm(
            centred, axis=1, keepdims=True
        )
    return Vectors(table[: len(nodes)], table[len(nodes) :])
