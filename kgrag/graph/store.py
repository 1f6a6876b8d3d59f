"""The Oxigraph store: loaded by a build, and read-only from then on."""

from collections.abc import Callable, Iterable
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from pyoxigraph import NamedNode, Quad, QuerySolutions, RdfFormat, Store, Variable, parse

from kgrag.errors import GraphError
from kgrag.ontology.iris import ONTOLOGY
from kgrag.resources import resource

STORE = "store"
RESOURCES_A_LOAD = 40_000


def load_store(version: Path, resources: Iterable[str], advance: Callable[[int], None]) -> None:
    """Load N-Quads in chunks, which bounds the memory."""
    store, remaining = Store(version / STORE), iter(resources)
    store.extend(ontology_quads())
    while chunk := list(islice(remaining, RESOURCES_A_LOAD)):
        store.bulk_load("".join(chunk), RdfFormat.N_QUADS, lenient=True)  # the IRIs are ours, and valid
        advance(len(chunk))
    store.flush()


def ontology_quads() -> set[Quad]:
    files = (resource("ontology", name) for name in ("kgrag.ttl", "defaults.ttl"))
    graph = NamedNode(ONTOLOGY)
    return {Quad(own.subject, own.predicate, own.object, graph) for file in files for own in parse(path=file)}


def open_store(path: Path) -> Store:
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
