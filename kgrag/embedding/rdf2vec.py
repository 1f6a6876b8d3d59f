"""Trains through pyRDF2Vec. Importing it patches asyncio, so only a build's worker processes do."""

from collections.abc import Callable
from typing import Any

from pyrdf2vec import RDF2VecTransformer
from pyrdf2vec.embedders import Word2Vec
from pyrdf2vec.graphs import KG
from pyrdf2vec.walkers import Walker

Walks = list[list[str]]


class WeightedWalker(Walker):  # type: ignore[misc]
    """A walker over the weighted edges.

    The stock walkers cannot do this: their samplers never see where a hop starts, and they remove
    repeated walks, which erases the bias.
    """

    def __init__(self, walk: Callable[[list[str]], Walks], depth: int) -> None:
        super().__init__(depth)
        self._walk = walk

    def extract(self, kg: Any, entities: list[str], verbose: int = 0) -> list[Walks]:
        return [self._walk(entities)]

    def _extract(self, kg: Any, entity: Any) -> dict[str, Walks]:
        return {entity.name: self._walk([entity.name])}


def fit(walk: Callable[[list[str]], Walks], entities: list[str], depth: int, options: dict[str, Any]) -> Any:
    """The word vectors of the walks from these entities."""
    walker = WeightedWalker(walk, depth)
    transformer = RDF2VecTransformer(Word2Vec(**options), walkers=[walker])
    # Not through get_walks, whose bookkeeping is quadratic in the number of entities.
    transformer.fit(walker.extract(KG(), entities))
    return transformer.embedder._model.wv
