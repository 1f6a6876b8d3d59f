"""Runs the stages of a build in order, and side by side where they can be."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from importlib.metadata import version as library_version
from itertools import chain
from pathlib import Path
from typing import Any

from kgrag.answering.catalogue import Catalogue
from kgrag.building import jobs
from kgrag.building.search_log import Reformulation, switches_in, write_search_log
from kgrag.building.workers import workers
from kgrag.context.templates import Templates
from kgrag.embedding.training import available_embedder
from kgrag.errors import BadRow, GraphError, InputError
from kgrag.graph.model import Edges, Nodes
from kgrag.graph.rdf import count_triples, quads
from kgrag.graph.store import load_store
from kgrag.inventory.listings import Listing
from kgrag.inventory.staging import StagedCategory, stage
from kgrag.linking.router import Router
from kgrag.ontology.iris import checked_base
from kgrag.progress import Observer
from kgrag.settings import Settings
from kgrag.storage.folder import new_version
from kgrag.storage.manifest import SEARCH_LOG, SKIPPED, CategoryEntry, Manifest
from kgrag.storage.records import load, save
from kgrag.tasks.switches import Switches

OWN_LEARNER_FROM = 1_000
"""A category with this many listings gets its own tagger and ranker. Smaller ones learn together."""
_LIBRARIES = ("kgrag", "duckdb", "gensim", "lightgbm", "numpy", "pyoxigraph", "spacy")


class Build:
    """One build of one graph."""

    def __init__(self, settings: Settings, observer: Observer) -> None:
        self._settings = replace(settings, base_iri=checked_base(settings.base_iri))
        self._observer = observer
        self.skipped: list[BadRow] = []

    def skip(self, row: BadRow) -> None:
        self.skipped.append(row)
        self._observer.skip(row)

    def run(
        self, rows: Iterable[Listing | BadRow], sources: list[str], log: list[Reformulation], root: Path
    ) -> None:
        """Make a new version of the graph at `root`. If anything fails, the folder stays as it was."""
        try:
            with new_version(root) as version:
                categories = stage(self._listings(rows), version / "categories", self.skip)
                if not categories:
                    cause = f" The first bad row is {self.skipped[0]}." if self.skipped else ""
                    raise InputError(
                        f"There are no listings in {', '.join(sources) or 'the inventory'}.{cause}"
                    )
                manifest = self._build(version, categories, sources)
                self._learn_switches(version, manifest, log)
                report = "".join(f"{row}\n" for row in self.skipped)
                (version / SKIPPED).write_text(report, encoding="utf-8", errors="replace")
                replace(manifest, skipped=len(self.skipped)).write(version)
        except OSError as error:
            raise GraphError(f"Cannot write {root}: {error.strerror or error}.") from error

    def _listings(self, rows: Iterable[Listing | BadRow]) -> Iterator[Listing]:
        self._observer.begin("Reading", None)
        for row in rows:
            if isinstance(row, BadRow):
                self.skip(row)
            else:
                self._observer.advance("Reading")
                yield row

    def _build(self, version: Path, categories: list[StagedCategory], sources: list[str]) -> Manifest:
        settings, embedder = self._settings, available_embedder()
        with workers() as pool:
            _results(self._start(pool, "Counting", jobs.count_category, [(c, settings) for c in categories]))
            entries = [_entry(version, category.folder) for category in categories]
            if not any(entry.nodes for entry in entries):
                raise InputError(_no_values(sources, settings))
            pupils = defaultdict(list)
            for entry in entries:
                pupils[version / entry.learner].append(version / entry.folder)
            lessons = [(folders, learner, settings.seed) for learner, folders in pupils.items()]
            training = self._start(pool, "Learning", jobs.train_categories, lessons)
            indexing = self._start(pool, "Indexing", jobs.index_category, [(c.folder,) for c in categories])
            walks = [(category.folder, settings.seed, embedder) for category in categories]
            embedding = self._start(pool, "Embedding", jobs.embed_category, walks)
            self._load_store(version, entries)
            save(Router.of(_results(indexing), [entry.listings for entry in entries]), version)
            _results(training + embedding)
        return Manifest(
            built=datetime.now(UTC).isoformat(timespec="seconds"),
            settings=settings,
            sources=sources,
            skipped=len(self.skipped),
            embedder=embedder,
            libraries={name: library_version(name) for name in (*_LIBRARIES, embedder.lower())},
            categories=entries,
        )

    def _start(
        self, pool: Executor, step: str, job: Callable[..., Any], calls: Sequence[tuple[Any, ...]]
    ) -> list[Future[Any]]:
        self._observer.begin(step, len(calls))
        futures = [pool.submit(job, *arguments) for arguments in calls]
        for future in futures:
            future.add_done_callback(lambda _: self._observer.advance(step))
        return futures

    def _load_store(self, version: Path, entries: list[CategoryEntry]) -> None:
        step, base = "Loading the store", self._settings.base_iri
        self._observer.begin(step, sum(1 + entry.aspects + entry.nodes + entry.edges for entry in entries))
        folders = (version / entry.folder for entry in entries)
        graphs = (quads(load(Nodes, folder), load(Edges, folder), base) for folder in folders)
        load_store(version, chain.from_iterable(graphs), partial(self._observer.advance, step))

    def _learn_switches(self, version: Path, manifest: Manifest, log: list[Reformulation]) -> None:
        if log:
            write_search_log(log, version / SEARCH_LOG)
        switches = defaultdict(list)
        for category, old, new in switches_in(log, Catalogue(version, manifest, Templates()), self.skip):
            switches[category.folder].append((old, new))
        for entry in manifest.categories:
            save(Switches.of(switches[version / entry.folder]), version / entry.folder)


def _results(futures: list[Future[Any]]) -> list[Any]:
    return [future.result() for future in futures]


def _entry(version: Path, folder: Path) -> CategoryEntry:
    nodes, edges = load(Nodes, folder), load(Edges, folder)
    learner = folder if nodes.listings >= OWN_LEARNER_FROM else version / "shared"
    return CategoryEntry(
        label=nodes.category,
        key=nodes.category_key,
        folder=folder.relative_to(version).as_posix(),
        learner=learner.relative_to(version).as_posix(),
        listings=nodes.listings,
        aspects=len(nodes.aspect_keys),
        nodes=len(nodes),
        edges=int(edges.counts.nnz),
        triples=count_triples(nodes, edges),
        pruned=edges.pruned,
    )


def _no_values(sources: list[str], settings: Settings) -> str:
    if settings.min_count > 1:
        return f"No aspect value is in {settings.min_count} listings. Lower --min-count."
    return f'The listings in {", ".join(sources)} have no aspects. Give a column for each, or "aspects".'
