"""The categories of one version of a graph, and the choice among them for an input."""

from collections.abc import Iterator
from functools import cached_property, lru_cache, partial
from pathlib import Path

from pyoxigraph import Store

from kgrag.answering.category import Category
from kgrag.context.templates import Templates
from kgrag.errors import unknown_name
from kgrag.graph.store import STORE, open_store
from kgrag.linking.router import Router
from kgrag.ontology.iris import name_key
from kgrag.storage.manifest import WHOLE_SHOP, Manifest
from kgrag.storage.records import load
from kgrag.tasks.request import Request
from kgrag.text.inflection import same_name
from kgrag.text.tokens import tokenize

OPEN_CATEGORIES = 256


class Catalogue:
    """Opens each category when it is first asked for."""

    def __init__(self, version: Path, manifest: Manifest, templates: Templates) -> None:
        self.path, self.manifest = version, manifest
        self._numbers = {
            key: number
            for number, entry in enumerate(manifest.categories)
            for key in (entry.key, *entry.other_keys)
        }
        self.with_key = lru_cache(OPEN_CATEGORIES)(partial(Category, version, manifest, templates=templates))

    def category_for(self, request: Request) -> Category | None:
        """The category that the request names, or else the one that its words suggest, if any does."""
        if request.category:
            return self.named(request.category)
        if len(self.manifest.categories) == 1:
            return self[0]
        known = (value for values in request.known.values() for value in values)
        number = self.router.route(tokenize(" ".join([request.text, *known])))
        return None if number is None else self[number]

    def named(self, name: str) -> Category:
        """The category with this name, in the singular or the plural."""
        if name_key(name) in self._numbers:
            return self[self._numbers[name_key(name)]]
        labels = [entry.label for entry in self.manifest.categories]
        for number, label in enumerate(labels):
            if same_name(name, label):
                return self[number]
        raise unknown_name("The graph", "category", name, labels)

    def __getitem__(self, number: int) -> Category:
        return self.with_key(self.manifest.categories[number].key)

    def __iter__(self) -> Iterator[Category]:
        return (self.with_key(entry.key) for entry in self.manifest.categories)

    @property
    def whole_shop(self) -> Category | None:
        return self.with_key(WHOLE_SHOP) if self.manifest.whole_shop else None

    @cached_property
    def store(self) -> Store:
        return open_store(self.path / STORE)

    @cached_property
    def router(self) -> Router:
        return load(Router, self.path)
