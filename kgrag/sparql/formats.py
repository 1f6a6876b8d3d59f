"""The formats of results, and the choice among them."""

import re
from contextlib import suppress
from typing import TypeAlias

from pyoxigraph import QueryResultsFormat, RdfFormat

from kgrag.errors import InputError

Format: TypeAlias = QueryResultsFormat | RdfFormat

# The first of each is the default.
_TABLES: dict[str, Format] = {
    "application/sparql-results+json": QueryResultsFormat.JSON,
    "application/sparql-results+xml": QueryResultsFormat.XML,
    "text/csv": QueryResultsFormat.CSV,
    "text/tab-separated-values": QueryResultsFormat.TSV,
    "application/json": QueryResultsFormat.JSON,
    "application/xml": QueryResultsFormat.XML,
}
_GRAPHS: dict[str, Format] = {
    "text/turtle": RdfFormat.TURTLE,
    "application/n-triples": RdfFormat.N_TRIPLES,
    "application/ld+json": RdfFormat.JSON_LD,
    "application/rdf+xml": RdfFormat.RDF_XML,
    "application/json": RdfFormat.JSON_LD,
    "application/xml": RdfFormat.RDF_XML,
    "text/plain": RdfFormat.N_TRIPLES,
}
MEDIA_TYPES = {
    "json": "application/sparql-results+json",
    "xml": "application/xml",
    "csv": "text/csv",
    "tsv": "text/tab-separated-values",
    "turtle": "text/turtle",
    "ntriples": "application/n-triples",
    "jsonld": "application/ld+json",
}
FORMAT_IRIS = sorted({format.iri for format in (*_TABLES.values(), *_GRAPHS.values())})


class NotAcceptable(InputError):
    """The results cannot be written in any format that the caller takes."""


def choose_format(accept: str, is_graph: bool) -> Format:
    """By HTTP's rules: the most specific range gives a type its quality, and the highest quality wins."""
    offered, ranges = _GRAPHS if is_graph else _TABLES, _qualities(accept.strip() or "*/*")

    def liking(media_type: str) -> tuple[float, int]:
        names = (media_type, media_type.partition("/")[0] + "/*", "*/*")
        return next(((ranges[name], -vague) for vague, name in enumerate(names) if name in ranges), (0, 0))

    best = max(offered, key=liking)
    if liking(best)[0] <= 0:
        kind = "A graph" if is_graph else "A table or a boolean"
        raise NotAcceptable(f"{kind} comes only as one of: {', '.join(offered)}.")
    return offered[best]


def _qualities(accept: str) -> dict[str, float]:
    qualities = {}
    for entry in accept.lower().split(","):
        quality = re.search(r";\s*q=([^;]*)", entry)
        with suppress(ValueError):
            qualities[entry.partition(";")[0].strip()] = float(quality[1]) if quality else 1.0
    return qualities
