"""kg:similarity(?a, ?b): the cosine of two values' vectors, as a SPARQL function."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from pyoxigraph import Literal, NamedNode

OPEN_CATEGORIES = 16


class Similarity:
    """Each category has its own space, so the function is unbound for values of two."""

    def __init__(self, categories: dict[str, str], base_iri: str) -> None:
        self._categories, self._base = categories, base_iri
        self._vectors = lru_cache(OPEN_CATEGORIES)(self._load)

    def __call__(self, *values: object) -> Literal | None:
        iris = [value.value for value in values if isinstance(value, NamedNode)]
        if len(iris) != 2 or (category := iris[0].rsplit("/", 2)[0]) not in self._categories:
            return None
        one, other = map(self._vectors(category).get, iris)
        return None if one is None or other is None else Literal(round(float(one @ other), 6))

    def _load(self, category: str) -> dict[str, Any]:
        from kgrag.embedding.vectors import Vectors
        from kgrag.graph.model import Nodes
        from kgrag.storage.records import load

        folder = Path(self._categories[category])
        nodes, vectors = load(Nodes, folder), load(Vectors, folder).entities
        return {nodes.iri(self._base, node): vector for node, vector in enumerate(vectors) if vector.any()}
