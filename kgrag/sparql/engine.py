"""Runs a user's query on a store."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from pyoxigraph import (
    NamedNode,
    QueryBoolean,
    QueryResultsFormat,
    QuerySolutions,
    QueryTriples,
    RdfFormat,
    Store,
)

from kgrag.errors import GraphError, InputError
from kgrag.graph.store import open_store, stored_query
from kgrag.ontology.iris import KG, PREFIXES
from kgrag.sparql.checks import check, names_its_dataset
from kgrag.sparql.formats import choose_format
from kgrag.sparql.similarity import Similarity


@dataclass(frozen=True)
class StoreSource:
    """Where queries are answered from. It holds plain values, so it can be sent to another process."""

    store: str
    base_iri: str
    categories: dict[str, str] = field(default_factory=dict)
    """The folder with each category's vectors, by the category's IRI."""
    stamp: str = ""
    """Tells this store from another that was once in the same place."""


class Engine:
    """The default graph is the union of all graphs, unless the query or its caller names a dataset."""

    def __init__(self, source: StoreSource) -> None:
        self.source = source
        self._store = open_store(Path(source.store))
        self._functions = {NamedNode(f"{KG}similarity"): Similarity(source.categories, source.base_iri)}

    def results(self, query: str) -> dict[str, Any]:
        """As SPARQL results JSON. A graph comes as rows of subject, predicate and object."""
        with self._blame():
            result = self._run(query, (), ())
            if isinstance(result, QueryTriples):
                scratch = Store()
                scratch.load(result.serialize(format=RdfFormat.N_TRIPLES), RdfFormat.N_TRIPLES)
                result = scratch.query(stored_query("triples"))
            assert not isinstance(result, QueryTriples)
            return dict(json.loads(result.serialize(format=QueryResultsFormat.JSON) or b""))

    def write(
        self,
        query: str,
        output: IO[bytes],
        accept: str,
        default_graphs: Sequence[str] = (),
        named_graphs: Sequence[str] = (),
    ) -> str:
        """Write the results in the format that an Accept header likes best, and return its media type."""
        with self._blame():
            result: Any = self._run(query, default_graphs, named_graphs)
            chosen = choose_format(accept, is_graph=isinstance(result, QueryTriples))
            result.serialize(output, chosen)
            return chosen.media_type

    def _run(
        self, query: str, default_graphs: Sequence[str], named_graphs: Sequence[str]
    ) -> QuerySolutions | QueryBoolean | QueryTriples:
        base, query = self.source.base_iri, query.removeprefix("\ufeff")
        check(query, base)
        dataset: dict[str, Any]
        if default_graphs or named_graphs:
            dataset = {"default_graph": _graphs(default_graphs), "named_graphs": _graphs(named_graphs)}
        else:
            dataset = {"use_default_graph_as_union": not names_its_dataset(query, base)}
        functions: Any = self._functions
        return self._store.query(
            query, base_iri=base, prefixes=PREFIXES, custom_functions=functions, **dataset
        )

    @contextmanager
    def _blame(self) -> Iterator[None]:
        """Results are worked out as they are read, so a fault can turn up at any point."""
        try:
            yield
        except (SyntaxError, RuntimeError, OSError, UnicodeError) as error:
            cause = " ".join(str(error).split())[:300]
            if isinstance(error, OSError) or cause.startswith("Corruption"):
                raise GraphError(f"{self.source.store} is damaged ({cause}). Run: kgrag verify") from error
            raise InputError(f"The SPARQL query cannot be run: {cause}") from error


def _graphs(iris: Sequence[str]) -> list[NamedNode]:
    try:
        return [NamedNode(iri) for iri in iris]
    except ValueError as error:
        raise InputError(f"A graph must be named by an absolute IRI: {error}.") from error
