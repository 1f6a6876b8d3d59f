"""The Python interface for making and changing a graph. Each change is a new version, or nothing at all."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from kgrag.api import Graph, open
from kgrag.building import full, partial
from kgrag.building.inheritance import curation_of, search_log_of
from kgrag.building.partial import Change
from kgrag.building.revision import revising
from kgrag.building.search_log import read_search_log
from kgrag.curating.checks import checked_curation
from kgrag.curating.unknown_names import unknown_names
from kgrag.errors import BadRow, InputError
from kgrag.inventory.files import read_lines
from kgrag.inventory.sources import sources_in
from kgrag.ontology.curation import Curation
from kgrag.ontology.iris import checked_base
from kgrag.progress import Observer
from kgrag.settings import ENGINES, Columns, Settings, StrPath
from kgrag.storage.folder import Version, current_number
from kgrag.text.keys import without_point_zero


def build(
    listings: Any,
    path: StrPath,
    *,
    min_count: int = Settings.min_count,
    min_edge_count: int | None = Settings.min_edge_count,
    base_iri: str | None = None,
    seed: int = Settings.seed,
    ontology: StrPath | None = None,
    search_log: StrPath | None = None,
    columns: Columns = Columns(),
    engine: str = ENGINES[0],
    observer: Observer | None = None,
) -> Graph:
    """Build a graph, and open it.

    `listings` is a file, a folder, a pandas, Polars or Arrow table, an iterable of dicts, or a list of those.
    A graph that is already at `path` gets a new version, and keeps its base IRI, curation and search log
    unless others are given. Each row that is skipped is logged as a warning, or goes to the `observer`.
    """
    settings, observer = Settings(min_count, min_edge_count, seed=seed), observer or Observer()
    sources = sources_in(listings, columns)
    with revising(Path(path), observer, engine) as revision:
        before = full.predecessor(revision.root, needs_curation=not ontology)
        base = checked_base(base_iri or (before.manifest.settings if before else settings).base_iri)
        if ontology:
            curation = checked_curation(Path(ontology), base)
        else:
            curation = curation_of(before).under(base) if before else Curation((), base)
        log = read_search_log(Path(search_log), columns.encoding, revision.skip) if search_log else None
        full.build(
            revision, sources, replace(settings, base_iri=base), curation, log or search_log_of(before)
        )
    if ontology:
        for problem in unknown_names(curation, Version(Path(path))).values():
            observer.warn(problem)
    return open(path)


def update(
    path: StrPath,
    listings: Any = (),
    *,
    delete: Iterable[str | int] | StrPath = (),
    columns: Columns = Columns(),
    engine: str = ENGINES[0],
    observer: Observer | None = None,
) -> Change:
    """Add and replace listings by id, and then remove those in `delete`: ids, or a file of them."""
    columns = columns.or_else(Version(Path(path)).manifest.columns)
    sources = sources_in(listings, columns)
    deleted = [without_point_zero(id) for id in _ids(delete, columns.encoding)]
    with revising(Path(path), observer or Observer(), engine) as revision:
        return partial.update(revision, sources, deleted)


def relearn(path: StrPath, *, engine: str = ENGINES[0], observer: Observer | None = None) -> Graph:
    """A full build from the listings that the graph holds."""
    _require_graph(path)
    with revising(Path(path), observer or Observer(), engine) as revision:
        full.relearn(revision)
    return open(path)


def apply_ontology(path: StrPath, ontology: StrPath, *, observer: Observer | None = None) -> Change:
    """Make a file, or a folder of them, the graph's whole curation, if it passes the checks."""
    _require_graph(path)
    with revising(Path(path), observer or Observer()) as revision:
        before = Version(revision.root)
        curation = checked_curation(Path(ontology), before.manifest.settings.base_iri, before)
        return partial.apply(revision, before, curation, str(ontology))


def _require_graph(path: StrPath) -> None:
    """Before a writer would make the folder."""
    current_number(Path(path))


def _ids(given: Iterable[str | int] | StrPath, encoding: str | None) -> list[str]:
    if isinstance(given, Iterable) and not isinstance(given, str):
        return [str(id).strip() for id in given]
    ids = []
    for line in read_lines(Path(given), encoding):
        if isinstance(line, BadRow):
            raise InputError(f"{line}.")
        ids.append(line.removeprefix('"').removesuffix('"') if line[0] == line[-1] else line)
    return ids
