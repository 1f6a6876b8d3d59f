"""The graph as RDF, and its vectors in word2vec's format."""

from collections.abc import Iterator
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import IO

import numpy as np
from pyoxigraph import NamedNode, Quad, RdfFormat, parse, serialize

from kgrag.arrays import ranks
from kgrag.building.inheritance import curation_of
from kgrag.embedding.training import DIMENSIONS
from kgrag.embedding.vectors import Vectors
from kgrag.errors import InputError, unknown_name
from kgrag.graph.model import Edges, Nodes
from kgrag.graph.rdf import node_quads, quads
from kgrag.graph.store import in_chunks, ontology_quads
from kgrag.ontology.iris import PREFIXES, iri
from kgrag.output import replacing
from kgrag.settings import StrPath
from kgrag.storage.folder import Version
from kgrag.storage.records import load

FORMATS = {
    "turtle": RdfFormat.TURTLE,
    "trig": RdfFormat.TRIG,
    "nquads": RdfFormat.N_QUADS,
    "ntriples": RdfFormat.N_TRIPLES,
    "word2vec": None,
}
_ENDINGS = {
    ".ttl": "turtle",
    ".trig": "trig",
    ".nq": "nquads",
    ".nt": "ntriples",
    ".vec": "word2vec",
    ".txt": "word2vec",
}
VALUES_AN_ASPECT, VALUES_IN_ALL = 200, 10_000
"""In the view for Protégé, besides those that are curated."""


def export(
    graph: StrPath, output: StrPath | IO[bytes], format: str | None = None, *, schema: bool = False
) -> None:
    """The format follows the file's ending, unless given. `schema` leaves out edges and rare values."""
    if not isinstance(output, str | PathLike):
        return _write(Version(Path(graph)), output, format or "turtle", schema)
    if not (format := format or _ENDINGS.get(Path(output).suffix.lower())):
        raise InputError(f"Give --format, or end the file's name in one of: {', '.join(_ENDINGS)}.")
    if schema and Path(output).exists():
        raise InputError(
            f"{output} exists and may hold your edits, so it was left alone. Choose another name."
        )
    with replacing(Path(output)) as scratch, scratch.open("wb") as file:
        _write(Version(Path(graph)), file, format, schema)
    return None


def _write(version: Version, file: IO[bytes], format: str, schema: bool) -> None:
    if format not in FORMATS:
        raise unknown_name("kgrag", "format", format, FORMATS)
    if (syntax := FORMATS[format]) is None:
        return _write_vectors(version, file)
    found = chain(sorted(ontology_quads(), key=str), _schema(version) if schema else _whole(version))
    serialize(
        found if syntax.supports_datasets else (quad.triple for quad in found),
        file,
        syntax,
        prefixes=PREFIXES,
    )
    return None


def _whole(version: Version) -> Iterator[Quad]:
    for folder in (version.path / entry.folder for entry in version.manifest.categories):
        for chunk in in_chunks(
            quads(load(Nodes, folder), load(Edges, folder), version.manifest.settings.base_iri)
        ):
            yield from parse(chunk, RdfFormat.N_QUADS, lenient=True)


def _schema(version: Version) -> Iterator[Quad]:
    base, entries = version.manifest.settings.base_iri, version.manifest.categories
    for nodes in (load(Nodes, version.path / entry.folder) for entry in entries):
        commonest = np.flatnonzero(ranks(nodes.aspects, nodes.counts) < VALUES_AN_ASPECT)
        shown = commonest[np.argsort(-nodes.counts[commonest], kind="stable")][
            : VALUES_IN_ALL // len(entries) + 1
        ]
        kept = {
            *map(nodes.name, shown),
            *(name for said in nodes.edits.statements for name in (said.subject, said.target)),
        }
        left_out = {NamedNode(iri(base, *name)) for name in nodes.numbers if name not in kept}
        found = parse("".join(node_quads(nodes, base)), RdfFormat.N_QUADS, lenient=True)
        yield from (quad for quad in found if quad.subject not in left_out)
    # What is ignored or merged away is in no category, yet applying this view must not bring it back.
    yield from (Quad(said.subject, said.predicate, said.object) for said in curation_of(version).triples)


def _write_vectors(version: Version, file: IO[bytes]) -> None:
    """Under their IRIs. Only vectors of one category can be compared."""
    folders = [version.path / entry.folder for entry in version.manifest.categories]
    size = sum(np.count_nonzero(load(Vectors, folder).entities.any(axis=1)) for folder in folders)
    file.write(f"{size} {DIMENSIONS}\n".encode())
    for folder in folders:
        nodes = load(Nodes, folder)
        for node, vector in enumerate(load(Vectors, folder).entities.tolist()):
            if any(vector):
                numbers = " ".join(f"{number:.6f}" for number in vector)
                file.write(f"{nodes.iri(version.manifest.settings.base_iri, node)} {numbers}\n".encode())
