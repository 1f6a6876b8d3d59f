"""Writes a category's graph as N-Quads, in the terms of ontology/kgrag.ttl."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
from pyoxigraph import Literal

from kgrag.arrays import rows_of
from kgrag.graph.model import Edges, Nodes
from kgrag.ontology.iris import KG, PREFIXES, digest, expanded, iri
from kgrag.ontology.statements import LABEL, LABELS, PARENTS, Name
from kgrag.ontology.word_lists import schema_properties

_TYPE = f"<{PREFIXES['rdf']}type>"
_INTEGER, _DOUBLE, _BOOLEAN = (f"^^<{PREFIXES['xsd']}{name}>" for name in ("integer", "double", "boolean"))

Said = tuple[Name, str, str]
"""A subject, a prefixed predicate, and an object in N-Triples."""


def quads(nodes: Nodes, edges: Edges, base: str) -> Iterator[str]:
    """Lines of N-Quads, a few at a time."""
    return chain(node_quads(nodes, base), _edge_quads(nodes, edges, base))


def count_triples(nodes: Nodes, edges: Edges) -> int:
    return sum(1 for _ in node_quads(nodes, "urn:")) + 6 * int(edges.counts.nnz)


def node_quads(nodes: Nodes, base: str) -> Iterator[str]:
    """The category, its aspects and their values, one line at a time."""
    names = ((nodes.category_key,), *nodes.aspect_names, *nodes.numbers)
    terms = {name: f"<{iri(base, *name)}>" for name in names}
    for subject, predicate, value in dict.fromkeys(chain(_mined(nodes, terms), _curated(nodes, terms))):
        yield f"{terms[subject]} <{expanded(predicate)}> {value} {terms[names[0]]} .\n"


def _mined(nodes: Nodes, terms: dict[Name, str]) -> Iterator[Said]:
    def concept(name: Name, kind: str, label: str, count: int) -> Iterator[Said]:
        yield name, "rdf:type", f"<{KG}{kind}>"
        yield name, LABEL, str(Literal(label))
        yield name, "kg:count", f'"{count}"{_INTEGER}'

    category = (nodes.category_key,)
    yield from concept(category, "Category", nodes.category, nodes.listings)
    for at, name in enumerate(nodes.aspect_names):
        yield from concept(name, "Aspect", nodes.aspect_labels[at], nodes.aspect_counts[at])
        yield name, "kg:category", terms[category]
        if aligned := schema_properties().get(name[-1]):
            yield name, "skos:exactMatch", f"<{aligned}>"
    for name, node in nodes.numbers.items():
        yield from concept(name, "AspectValue", nodes.labels[node], nodes.counts[node])
        yield name, "kg:aspect", terms[name[:-1]]
        yield from ((name, "skos:altLabel", str(Literal(label))) for label in nodes.alt_labels[node])
    for node, count in nodes.counts_with_narrower:
        yield nodes.name(node), "kg:countWithNarrower", f'"{count}"{_INTEGER}'


def _curated(nodes: Nodes, terms: dict[Name, str]) -> Iterator[Said]:
    shown = dict(zip(terms, [nodes.category, *nodes.aspect_labels, *nodes.labels], strict=True))
    for said in (said for said in nodes.edits.statements if said.subject in terms):
        yield said.subject, "kg:curated", f'"true"{_BOOLEAN}'
        is_plain_label = said.predicate in LABELS and not said.language
        if is_plain_label and (said.predicate == LABEL or said.text == shown[said.subject]):
            continue  # it is the label that the node already has
        if not said.target:
            yield said.subject, said.predicate, said.term
        elif said.target in terms and said.target != said.subject and said.predicate not in PARENTS:
            yield said.subject, said.predicate, terms[said.target]


def _edge_quads(nodes: Nodes, edges: Edges, base: str) -> Iterator[str]:
    end = f" <{iri(base, nodes.category_key)}> .\n"
    paths, counts = [nodes.iri("", node) for node in range(len(nodes))], nodes.counts.tolist()
    digests = [digest(path) for path in paths]
    pairs = np.column_stack([rows_of(edges.counts), edges.counts.indices, edges.counts.data])
    for source, target, count in pairs.tolist():
        edge = f"<{base}edge/{digests[source]}-{digests[target]}>"
        yield (
            f"{edge} {_TYPE} <{KG}Edge>{end}"
            f"{edge} <{KG}source> <{base}{paths[source]}>{end}"
            f"{edge} <{KG}target> <{base}{paths[target]}>{end}"
            f'{edge} <{KG}count> "{count}"{_INTEGER}{end}'
            f'{edge} <{KG}weight> "{count / counts[source]}"{_DOUBLE}{end}'
            f'{edge} <{KG}reverseWeight> "{count / counts[target]}"{_DOUBLE}{end}'
        )
