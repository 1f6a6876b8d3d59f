"""Catches a misspelt term, which RDF would otherwise accept and kgrag ignore."""

from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from functools import cache

from pyoxigraph import NamedNode, Triple

from kgrag.graph.rules import RELATIONS
from kgrag.graph.store import ontology_quads
from kgrag.ontology.iris import abbreviated
from kgrag.ontology.statements import LABELS

CURATING = {
    *LABELS,
    *RELATIONS,
    *("skos:narrower", "owl:sameAs", "owl:deprecated", "kg:aspect", "kg:ignoredAlias", "kg:singleValued"),
    *("kg:unit", "kg:allowedValue", "kg:required", "kg:neverInferred"),
}
_CLOSED = ("kg:", "skos:", "owl:", "rdfs:")


def misspelt(triples: Iterable[Triple]) -> Iterator[str]:
    known, by_local = _known_terms(), {term.partition(":")[2]: term for term in CURATING}
    for triple in triples:
        for term in (abbreviated(part.value) for part in triple if isinstance(part, NamedNode)):
            if term.startswith(_CLOSED) and term not in known and not term.endswith(":"):
                moved = by_local.get(term.partition(":")[2])
                close = [moved] if moved else get_close_matches(term, known, 1, 0.5)
                yield f"{term} is not a term." + "".join(f" Did you mean {meant}?" for meant in close)
        predicate = triple.predicate.value
        local = predicate.replace("#", "/").rpartition("/")[2]
        if abbreviated(predicate) == predicate and local in by_local:
            yield f"<{predicate}> has the wrong namespace. Did you mean {by_local[local]}? Check its @prefix."


@cache
def _known_terms() -> set[str]:
    from rdflib import OWL, RDFS, SKOS

    defined = (quad.subject.value for quad in ontology_quads() if isinstance(quad.subject, NamedNode))
    return {abbreviated(str(term)) for term in (*defined, *dir(SKOS), *dir(OWL), *dir(RDFS))}
