"""The Oxigraph store: loaded once by a build, and read-only from then on."""

import json
import re
from collections.abc import Callable, Iterable
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from pyoxigraph import NamedNode, QueryResultsFormat, QuerySolutions, QueryTriples, RdfFormat, Store, Variable

from kgrag.errors import GraphError, InputError
from kgrag.ontology.iris import PREFIXES
from kgrag.resources import resource

STORE = "store"
RESOURCES_A_LOAD = 40_000


def load_store(version: Path, resources: Iterable[str], advance: Callable[[int], None]) -> None:
    """Load N-Quads in chunks, which bounds the memory."""
    store, remaining = Store(version / STORE), iter(resources)
    while chunk := list(islice(remaining, RESOURCES_A_LOAD)):
        store.bulk_load("".join(chunk), RdfFormat.N_QUADS, lenient=True)  # the IRIs are ours, and valid
        advance(len(chunk))
    store.flush()


class GraphStore:
    """Answers SPARQL. The default graph is the union of the categories."""

    def __init__(self, version: Path) -> None:
        try:
            self._store = Store.read_only(str(version / STORE))
        except (OSError, RuntimeError) as error:
            raise GraphError(f"{version / STORE} is damaged ({error}). Build the graph again.") from error

    def select(self, template: str, graph: str, **bound: str) -> QuerySolutions:
        """Run a file of queries/ on one category, with IRIs for its bound variables."""
        substitutions: dict[Variable, Any] = {Variable(name): NamedNode(iri) for name, iri in bound.items()}
        solutions = self._store.query(
            _template(template), default_graph=NamedNode(graph), substitutions=substitutions
        )
        assert isinstance(solutions, QuerySolutions)
        return solutions

    def query(self, sparql: str) -> dict[str, Any]:
        """A user's query, as SPARQL results JSON. A graph comes as rows of subject, predicate and object."""
        _refuse_service(sparql)
        try:
            result = self._store.query(sparql, prefixes=PREFIXES, use_default_graph_as_union=True)
            if isinstance(result, QueryTriples):
                scratch = Store()
                scratch.load(result.serialize(format=RdfFormat.N_TRIPLES), RdfFormat.N_TRIPLES)
                result = scratch.query(_template("triples"))
            assert not isinstance(result, QueryTriples)
            return dict(json.loads(result.serialize(format=QueryResultsFormat.JSON) or b""))
        except (SyntaxError, RuntimeError) as error:
            raise InputError(
                f"The SPARQL query cannot be run: {' '.join(str(error).split())[:300]}"
            ) from error


def _refuse_service(sparql: str) -> None:
    """Oxigraph answers SERVICE with a real request, and nothing turns that off.

    Only its own parser can tell the keyword from the same letters in a literal, IRI or name. So the
    word is misspelt throughout: a query that still parses did not use it as a keyword.
    """
    misspelt = re.sub(r"(?i)(serv)(ice)", r"\1Q\2", sparql)
    if misspelt != sparql:
        try:
            Store().query(misspelt, prefixes=PREFIXES)
        except SyntaxError as error:
            raise InputError(
                "The SPARQL query is not valid, or uses SERVICE, which kgrag never runs."
            ) from error


@cache
def _template(name: str) -> str:
    return resource("queries", f"{name}.rq").read_text(encoding="utf-8")
