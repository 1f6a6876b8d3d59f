"""The Python interface: open a graph, and ask it."""

import os
from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from dataclasses import asdict
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import Any, Unpack, overload

from kgrag.answering.browsing import Page, browse
from kgrag.answering.catalogue import Catalogue
from kgrag.answering.options import (
    ContextOptions,
    ExtractOptions,
    ModelOptions,
    RewriteOptions,
    TitleOptions,
    parse_options,
)
from kgrag.answering.runner import Runner
from kgrag.answers import CategoryInfo, Context, Extraction, Failure, Info, Reply, Rewrites, Title
from kgrag.context.templates import Templates
from kgrag.errors import BadRow, InputError, KgragError, unknown_name
from kgrag.graph.store import STORE, ontology_quads
from kgrag.llm.client import Client, Usage
from kgrag.ontology.iris import ONTOLOGY, iri
from kgrag.settings import Model, StrPath
from kgrag.sparql.engine import Engine, StoreSource
from kgrag.sparql.formats import MEDIA_TYPES
from kgrag.storage.folder import Version
from kgrag.storage.manifest import SKIPPED
from kgrag.tasks.request import Input


class Graph:
    """One version of a graph, open for reading.

    Each task takes one input and gives its answer, or takes many and gives a list in their order.
    An input is a text, or a row such as {"title": ..., "category": ..., "known": {...}}. One input that
    fails raises a KgragError. In a list it gives a Failure, and the rest go on.
    """

    def __init__(self, path: Path, client: Client | None, templates: Templates) -> None:
        self.path, self._templates = path, templates
        self._version = Version(path)
        self.catalogue = Catalogue(self._version.path, self._version.manifest, templates)
        self._runner = Runner(self.catalogue, templates, client)

    def __fspath__(self) -> str:
        """So that a graph can stand wherever its path can."""
        return str(self.path)

    def __repr__(self) -> str:
        return f"<kgrag.Graph {str(self.path)!r}, version {self._version.number}>"

    @overload
    def extract(self, title: Input, /, **options: Unpack[ExtractOptions]) -> Extraction: ...  # type: ignore[overload-overlap]
    @overload
    def extract(
        self, titles: Iterable[Input], /, **options: Unpack[ExtractOptions]
    ) -> list[Extraction | Failure]: ...
    def extract(self, inputs: Any, /, **options: Any) -> Any:
        """The item specifics that a title states or implies."""
        return self._answer("extract", inputs, options)

    @overload
    def title(self, query: Input, /, **options: Unpack[TitleOptions]) -> Title: ...  # type: ignore[overload-overlap]
    @overload
    def title(
        self, queries: Iterable[Input], /, **options: Unpack[TitleOptions]
    ) -> list[Title | Failure]: ...
    def title(self, inputs: Any, /, **options: Any) -> Any:
        """A draft of a listing's title, from a seller's few words."""
        return self._answer("title", inputs, options)

    @overload
    def rewrite(self, query: Input, /, **options: Unpack[RewriteOptions]) -> Rewrites: ...  # type: ignore[overload-overlap]
    @overload
    def rewrite(
        self, queries: Iterable[Input], /, **options: Unpack[RewriteOptions]
    ) -> list[Rewrites | Failure]: ...
    def rewrite(self, inputs: Any, /, **options: Any) -> Any:
        """Searches like a shopper's that have stock."""
        return self._answer("rewrite", inputs, options)

    @overload
    def context(self, text: Input, /, **options: Unpack[ContextOptions]) -> Context: ...  # type: ignore[overload-overlap]
    @overload
    def context(
        self, texts: Iterable[Input], /, **options: Unpack[ContextOptions]
    ) -> list[Context | Failure]: ...
    def context(self, inputs: Any, /, **options: Any) -> Any:
        """What the graph has to say about a text, for anyone's own prompt."""
        return self._answer("context", inputs, options)

    @overload
    def ask(self, task: str, text: Input, /, **options: Unpack[ModelOptions]) -> Reply: ...  # type: ignore[overload-overlap]
    @overload
    def ask(
        self, task: str, texts: Iterable[Input], /, **options: Unpack[ModelOptions]
    ) -> list[Reply | Failure]: ...
    def ask(self, task: str, inputs: Any, /, **options: Any) -> Any:
        """Any task in plain words, answered by the model with the graph's context."""
        return self._answer("ask", inputs, {**options, "instruction": task})

    def stream(self, task: str, inputs: Iterable[Input | BadRow], /, **options: Any) -> Iterator[Any]:
        """Like the method named `task` on many inputs, but in flat memory, giving answers as they come."""
        for answer in self._run(task, inputs, options):
            yield Failure(error=str(answer)) if isinstance(answer, KgragError) else answer

    @overload
    def sparql(self, query: str) -> dict[str, Any]: ...
    @overload
    def sparql(self, query: str, format: str) -> str: ...
    def sparql(self, query: str, format: str | None = None) -> Any:
        """A query's results in the W3C's JSON form, or as text in a format such as "csv" or "turtle"."""
        if format is None:
            return self._engine.results(query)
        if format not in MEDIA_TYPES:
            raise unknown_name("kgrag", "format", format, MEDIA_TYPES)
        self._engine.write(query, output := BytesIO(), MEDIA_TYPES[format])
        return output.getvalue().decode()

    def browse(self, iri: str | None = None, containing: str = "") -> Page:
        """The categories, or what there is to see of one category, aspect or value."""
        return browse(self.catalogue, iri, containing)

    def latest(self) -> "Graph":
        """This graph, or the version that has become current since it was opened."""
        return self if self._version.is_current() else Graph(self.path, self._runner.client, self._templates)

    def info(self) -> Info:
        manifest = self._version.manifest
        categories = [
            CategoryInfo(
                name=c.label,
                listings=c.listings,
                aspects=c.aspects,
                nodes=c.nodes,
                edges=c.edges,
                pruned=c.pruned,
            )
            for c in manifest.categories
        ]
        return Info(
            listings=sum(category.listings for category in categories),
            categories=len(categories),
            nodes=sum(category.nodes for category in categories),
            edges=sum(category.edges for category in categories),
            skipped=manifest.skipped,
            skipped_file=str(self._version.path / SKIPPED),
            embedder=manifest.embedder,
            version=self._version.number,
            built=manifest.built,
            sources=manifest.sources,
            settings=asdict(manifest.settings),
            by_category=categories,
        )

    @property
    def version(self) -> int:
        return self._version.number

    @property
    def model(self) -> Model | None:
        return self._runner.client.model if self._runner.client else None

    @cached_property
    def without_model(self) -> "Graph":
        """The same version, answering by itself."""
        plain = copy(self)
        plain._runner = Runner(self.catalogue, self._templates, None)
        return plain

    @cached_property
    def source(self) -> StoreSource:
        """What another process needs to run SPARQL on this version, for as long as this object lives."""
        version, base = self._version, self._version.manifest.settings.base_iri
        folders = {
            iri(base, entry.key): str(version.path / entry.folder) for entry in version.manifest.categories
        }
        return StoreSource(str(version.path / STORE), base, folders, version.stamp)

    @cached_property
    def triples(self) -> dict[str, int]:
        """The size of each named graph."""
        manifest = self._version.manifest
        sizes = {iri(manifest.settings.base_iri, entry.key): entry.triples for entry in manifest.categories}
        return sizes | {ONTOLOGY: len(ontology_quads())}

    @cached_property
    def _engine(self) -> Engine:
        return Engine(self.source)

    @property
    def usage(self) -> Usage:
        """The calls and tokens that this graph's model has used."""
        return self._runner.client.usage if self._runner.client else Usage()

    def _answer(self, task: str, inputs: Any, options: dict[str, Any]) -> Any:
        if isinstance(inputs, Iterable) and not isinstance(inputs, str | bytes | Mapping):
            return list(self.stream(task, inputs, **options))
        (answer,) = self._run(task, [inputs], options)
        if isinstance(answer, KgragError):
            raise answer
        return answer

    def _run(self, name: str, inputs: Iterable[Input | BadRow], options: dict[str, Any]) -> Iterator[Any]:
        task, shared, prompting = parse_options(name, options)
        return self._runner.run(task, inputs, shared, prompting)


def open(
    path: StrPath,
    model: str | Model | None = None,
    *,
    base_url: str | None = None,
    templates: StrPath | Iterable[StrPath] = (),
) -> Graph:
    """Open a graph. `templates` names folders of Jinja rules that override the shipped ones."""
    if base_url and not isinstance(model, str):
        raise InputError("A base URL goes with the name of a model at that endpoint. Give --model too.")
    chosen = Model(model, base_url) if isinstance(model, str) else model
    return Graph(Path(path), Client(chosen) if chosen else None, Templates(paths(templates)))


def paths(given: StrPath | Iterable[StrPath]) -> list[Path]:
    return [Path(path) for path in ([given] if isinstance(given, str | os.PathLike) else given)]
