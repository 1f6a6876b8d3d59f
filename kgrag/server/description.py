"""The endpoint's service description, with VoID counts."""

from collections.abc import Mapping

from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, Triple, serialize

from kgrag.ontology.iris import PREFIXES
from kgrag.sparql.formats import FORMAT_IRIS, choose_format

_PREFIXES = {
    "kg": PREFIXES["kg"],
    "rdf": PREFIXES["rdf"],
    "sd": "http://www.w3.org/ns/sparql-service-description#",
    "void": "http://rdfs.org/ns/void#",
}


def describe_service(url: str, sizes: Mapping[str, int], accept: str) -> tuple[str, bytes]:
    """The media type and the description. `sizes` has the triples in each named graph."""
    service, dataset, union = BlankNode(), BlankNode(), BlankNode()
    said: list[tuple[BlankNode, str, NamedNode | BlankNode | Literal]] = [
        (service, "rdf:type", _term("sd:Service")),
        (service, "sd:endpoint", NamedNode(url)),
        (service, "sd:supportedLanguage", _term("sd:SPARQL11Query")),
        (service, "sd:feature", _term("sd:UnionDefaultGraph")),
        (service, "sd:extensionFunction", _term("kg:similarity")),
        *((service, "sd:resultFormat", NamedNode(iri)) for iri in FORMAT_IRIS),
        (service, "sd:defaultDataset", dataset),
        (dataset, "rdf:type", _term("sd:Dataset")),
        (dataset, "sd:defaultGraph", union),
        (union, "rdf:type", _term("void:Dataset")),
        (union, "void:triples", Literal(sum(sizes.values()))),
    ]
    for iri, triples in sizes.items():
        named, graph = BlankNode(), BlankNode()
        said += [
            (dataset, "sd:namedGraph", named),
            (named, "sd:name", NamedNode(iri)),
            (named, "sd:graph", graph),
            (graph, "rdf:type", _term("void:Dataset")),
            (graph, "void:triples", Literal(triples)),
        ]
    chosen = choose_format(accept, is_graph=True)
    assert isinstance(chosen, RdfFormat)
    description = [Triple(subject, _term(predicate), value) for subject, predicate, value in said]
    return chosen.media_type, serialize(description, format=chosen, prefixes=_PREFIXES) or b""


def _term(name: str) -> NamedNode:
    prefix, _, local = name.partition(":")
    return NamedNode(_PREFIXES[prefix] + local)
