"""The categories of one version of a graph, and the choice among them for an input."""

from functools import cached_property
from pathlib import Path

from pyoxigraph import Store

from kgrag.answering.category import Category
from kgrag.context.templates import Templates
from kgrag.errors import unknown_name
from kgrag.graph.store import STORE, open_store
from kgrag.linking.router import Router
from kgrag.storage.manifest import Manifest
from kgrag.storage.records import load
from kgrag.tasks.request import Request
from kgrag.text.inflection import same_name
from kgrag.text.keys import key
from kgrag.text.tokens import tokenize


class Catalogue:
    """Opens each category when it is first asked for."""

    def __init__(self, version: Path, manifest: Manifest, templates: Templates) -> None:
        self._version, self.manifest, self._templates = version, manifest, templates
        self._numbers = {entry.key: number for number, entry in enumerate(manifest.categories)}
        self._open: dict[int, Category] = {}

    def category_for(self, request: Request) -> Category | None:
        """The category that the request names, or else the one that its words suggest, if any does."""
        if request.category:
            return self.named(request.category)
        if len(self._numbers) == 1:
            return self[0]
        known = (value for values in request.known.values() for value in values)
        number = self._router.route(tokenize(" ".join([request.text, *known])))
        return None if number is None else self[number]

    def named(self, name: str) -> Category:
        """The category with this name, in the singular or the plural."""
        if key(name) in self._numbers:
            return self[self._numbers[key(name)]]
        labels = [entry.label for entry in self.manifest.categories]
        for number, label in enumerate(labels):
            if same_name(name, label):
                return self[number]
        raise unknown_name("The graph", "category", name, labels)

    def __getitem__(self, number: int) -> Category:
        if number not in self._open:
            entry, base = self.manifest.categories[number], self.manifest.settings.base_iri
            folders = self._version / entry.folder, self._version / entry.learner
            self._open[number] = Category(*folders, base, self._templates)
        return self._open[number]

    @cached_property
    def store(self) -> Store:
        return open_store(self._version / STORE)

    @cached_property
    def _router(self) -> Router:
        return load(Router, self._version)
