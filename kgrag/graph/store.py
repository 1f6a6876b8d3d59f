"""The Oxigraph store: loaded by a build, and read-only from then on."""

import shutil
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from pyoxigraph import NamedNode, Quad, QuerySolutions, RdfFormat, Store, Variable, parse

from kgrag.errors import GraphError
from kgrag.ontology.iris import ONTOLOGY
from kgrag.resources import resource
from kgrag.storage import checksums
from kgrag.storage.writing import link

STORE = "store"
CHARACTERS_A_LOAD = 20_000_000
_TABLE = ".sst"
"""RocksDB never changes such a file, and checks each block of it that it reads."""


def load_store(
    path: Path,
    quads: Iterable[str],
    advance: Callable[[int], None],
    before: Path | None = None,
    stale: Sequence[str] = (),
) -> None:
    """Make a store of N-Quads, or add them to a clone of the store `before`, less its `stale` graphs."""
    inherited = _clone(before, path) if before else {}
    store = Store(path)
    try:
        for graph in (*stale, ONTOLOGY):
            store.remove_graph(NamedNode(graph))
        store.extend(ontology_quads())
        for chunk in in_chunks(quads):
            store.bulk_load(chunk, RdfFormat.N_QUADS, lenient=True)  # the IRIs are ours, and valid
            advance(chunk.count("\n"))
        store.flush()
    finally:
        del store  # the only way to close it
    Store(path)  # opening it again empties its write-ahead log, which every reader would have to replay
    for log in path.glob("LOG*"):
        log.unlink()
    checksums.seal(path, inherited)


def ontology_quads() -> set[Quad]:
    files = (resource("ontology", name) for name in ("kgrag.ttl", "defaults.ttl"))
    graph = NamedNode(ONTOLOGY)
    return {
        Quad(quad.subject, quad.predicate, quad.object, graph) for file in files for quad in parse(path=file)
    }


def open_store(path: Path) -> Store:
    """Any Oxigraph store. One that kgrag wrote is checked first."""
    if (path.parent / checksums.CHECKSUMS).exists():
        checksums.check(path, trusted=_TABLE)
    try:
        return Store.read_only(str(path))
    except (OSError, RuntimeError) as error:
        raise GraphError(f"{path} is damaged ({error}). Run: kgrag verify") from error


def select(store: Store, name: str, graph: str, **bound: str) -> QuerySolutions:
    """Run a file of queries/ on one category, with IRIs for its bound variables."""
    substitutions: dict[Variable, Any] = {Variable(name): NamedNode(iri) for name, iri in bound.items()}
    solutions = store.query(stored_query(name), default_graph=NamedNode(graph), substitutions=substitutions)
    assert isinstance(solutions, QuerySolutions)
    return solutions


@cache
def stored_query(name: str) -> str:
    return resource("queries", f"{name}.rq").read_text(encoding="utf-8")


def in_chunks(quads: Iterable[str]) -> Iterable[str]:
    """Loading in pieces bounds the memory."""
    chunk, size = [], 0
    for lines in quads:
        chunk.append(lines)
        if (size := size + len(lines)) > CHARACTERS_A_LOAD:
            yield "".join(chunk)
            chunk, size = [], 0
    yield "".join(chunk)


def _clone(source: Path, target: Path) -> dict[str, str]:
    """Link the tables and copy the rest. Returns the tables' checksums."""
    checksums.check(source, trusted=_TABLE)
    target.mkdir()
    sums = checksums.recorded(source)
    for name in sums:
        (link if name.endswith(_TABLE) else shutil.copyfile)(source / name, target / name)
    return {name: checksum for name, checksum in sums.items() if name.endswith(_TABLE)}
