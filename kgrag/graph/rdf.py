"""Writes a category's graph as N-Quads, in the terms of ontology/kgrag.ttl."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
from pyoxigraph import Literal

from kgrag.arrays import rows_of
from kgrag.graph.model import Edges, Nodes
from kgrag.ontology.iris import KG, PREFIXES, digest, iri

_TYPE = f"<{PREFIXES['rdf']}type>"
_SKOS = PREFIXES["skos"]
_INTEGER, _DOUBLE = (f"^^<{PREFIXES['xsd']}{name}>" for name in ("integer", "double"))


def quads(nodes: Nodes, edges: Edges, base: str) -> Iterator[str]:
    """The description of each resource, as lines of N-Quads."""
    return chain(node_quads(nodes, base), _edge_quads(nodes, edges, base))


def count_triples(nodes: Nodes, edges: Edges) -> int:
    return sum(lines.count("\n") for lines in node_quads(nodes, "urn:")) + 6 * int(edges.counts.nnz)


def node_quads(nodes: Nodes, base: str) -> Iterator[str]:
    """The category, its aspects and their values."""
    category = f"<{iri(base, nodes.category_key)}>"
    end = f" {category} .\n"
    yield (
        f"{category} {_TYPE} <{KG}Category>{end}"
        f"{category} <{_SKOS}prefLabel> {Literal(nodes.category)}{end}"
        f'{category} <{KG}count> "{nodes.listings}"{_INTEGER}{end}'
    )
    aspects = [f"<{iri(base, nodes.category_key, key)}>" for key in nodes.aspect_keys]
    for aspect, label, given in zip(aspects, nodes.aspect_labels, nodes.aspect_counts.tolist(), strict=True):
        yield (
            f"{aspect} {_TYPE} <{KG}Aspect>{end}"
            f"{aspect} <{_SKOS}prefLabel> {Literal(label)}{end}"
            f"{aspect} <{KG}category> {category}{end}"
            f'{aspect} <{KG}count> "{given}"{_INTEGER}{end}'
        )
    values, counts = [f"<{nodes.iri(base, node)}>" for node in range(len(nodes))], nodes.counts.tolist()
    for node, value in enumerate(values):
        yield (
            f"{value} {_TYPE} <{KG}AspectValue>{end}"
            f"{value} <{KG}aspect> {aspects[nodes.aspects[node]]}{end}"
            f'{value} <{KG}count> "{counts[node]}"{_INTEGER}{end}'
            f"{value} <{_SKOS}prefLabel> {Literal(nodes.labels[node])}{end}"
        ) + "".join(f"{value} <{_SKOS}altLabel> {Literal(label)}{end}" for label in nodes.alt_labels[node])


def _edge_quads(nodes: Nodes, edges: Edges, base: str) -> Iterator[str]:
    end = f" <{iri(base, nodes.category_key)}> .\n"
    values, counts = [f"<{nodes.iri(base, node)}>" for node in range(len(nodes))], nodes.counts.tolist()
    digests = [digest(nodes.iri("", node)) for node in range(len(nodes))]
    pairs = np.column_stack([rows_of(edges.counts), edges.counts.indices, edges.counts.data])
    for source, target, count in pairs.tolist():
        edge = f"<{base}edge/{digests[source]}-{digests[target]}>"
        yield (
            f"{edge} {_TYPE} <{KG}Edge>{end}"
            f"{edge} <{KG}source> {values[source]}{end}"
            f"{edge} <{KG}target> {values[target]}{end}"
            f'{edge} <{KG}count> "{count}"{_INTEGER}{end}'
            f'{edge} <{KG}weight> "{count / counts[source]}"{_DOUBLE}{end}'
            f'{edge} <{KG}reverseWeight> "{count / counts[target]}"{_DOUBLE}{end}'
        )
