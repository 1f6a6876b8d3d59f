"""Validates a curation against ontology/curation-shapes.ttl, as it will be once its merges are made."""

from collections.abc import Iterator

from kgrag.ontology.curation import Curation
from kgrag.ontology.iris import KG, abbreviated, expanded, iri
from kgrag.ontology.statements import LEVELS, PARENTS, Name
from kgrag.resources import resource

_CLASSES = ("Category", "Aspect", "AspectValue")


def violations(curation: Curation) -> Iterator[str]:
    if not curation.edits.statements:
        return
    from pyshacl import validate
    from rdflib import RDF, SH, Graph, URIRef

    data = Graph().parse(data="".join(set(_lines(curation))), format="nt")
    shapes = Graph().parse(resource("ontology", "curation-shapes.ttl"))
    _, report, _ = validate(data, shacl_graph=shapes)

    def shown(term: object) -> str:
        is_own = isinstance(term, URIRef) and term.startswith(curation.base)
        return f"<{str(term).removeprefix(curation.base)}>" if is_own else abbreviated(str(term))

    found = []
    for result in report.subjects(RDF.type, SH.ValidationResult):
        focus, message, value = (
            report.value(result, term) for term in (SH.focusNode, SH.resultMessage, SH.value)
        )
        found.append(
            f"{shown(focus)} {message}" + (f": {shown(value)}" if value not in (None, focus) else ".")
        )
    yield from sorted(found)


def _lines(curation: Curation) -> Iterator[str]:
    """The statements as N-Triples, with the class and the parent that each IRI implies."""

    def term(name: Name) -> str:
        return f"<{iri(curation.base, *name)}>"

    for said in curation.edits.statements:
        yield (
            f"{term(said.subject)} <{expanded(said.predicate)}> "
            f"{term(said.target) if said.target else said.term} .\n"
        )
        for name in (
            whole[:level] for whole in (said.subject, said.target) for level in LEVELS[: len(whole)]
        ):
            yield f"{term(name)} <{expanded('rdf:type')}> <{KG}{_CLASSES[len(name) - 1]}> .\n"
            if name[:-1]:
                yield f"{term(name)} <{expanded(PARENTS[len(name) - 2])}> {term(name[:-1])} .\n"
