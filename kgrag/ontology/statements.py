"""What a curator says, with the graph's IRIs read back into the keys that they came from."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias
from urllib.parse import unquote

from pyoxigraph import Literal, NamedNode, Triple

from kgrag.ontology.iris import abbreviated, expanded, name_key

Name: TypeAlias = tuple[str, ...]
"""The key of a category, then perhaps of its aspect, and then perhaps of that aspect's value."""
CATEGORY, ASPECT, VALUE = LEVELS = (1, 2, 3)

LABEL = "skos:prefLabel"
LABELS = (LABEL, "skos:altLabel", "skos:hiddenLabel")
PARENTS = ("kg:category", "kg:aspect")
_HAND_WRITTEN = re.compile(r"[A-Z _]|-[^\W\d]|[^\W\d]-\d")


class Statement(NamedTuple):
    """One triple about a category, an aspect or a value."""

    subject: Name
    predicate: str
    """With its usual prefix, as in "skos:broader"."""
    target: Name = ()
    """The object, if it is another of the graph's own."""
    text: str = ""
    """Any other object's value."""
    term: str = ""
    """The same, in N-Triples."""
    language: str = ""

    @property
    def is_true(self) -> bool:
        return self.text in ("true", "1")


def name_in(iri: str, base: str) -> Name:
    """Empty for an outside IRI. <phones/model/iPhone-16> is read as the <phones/model/iphone16> it means."""
    steps = [unquote(step) for step in iri.removeprefix(base).split("/")]
    if not iri.startswith(base) or len(steps) > VALUE or not all(steps):
        return ()
    return tuple(name_key(step) or step if _HAND_WRITTEN.search(step) else step for step in steps)


def with_skos_labels(triples: list[Triple]) -> list[Triple]:
    """Protégé names things by rdfs:label."""
    preferred, other, plain = (NamedNode(expanded(term)) for term in (LABEL, "skos:altLabel", "rdfs:label"))
    labelled = {triple.subject for triple in triples if triple.predicate == preferred}
    return [
        Triple(triple.subject, other if triple.subject in labelled else preferred, triple.object)
        if triple.predicate == plain
        else triple
        for triple in triples
    ]


def names_of(triples: Iterable[Triple], base: str) -> dict[NamedNode, Name]:
    """The name of each of the graph's own resources.

    Protégé mints an IRI of its own for a new value, so such a one is named by its aspect and its label.
    """
    names: dict[NamedNode, Name] = {}
    aspects, labels = {}, {}
    for triple in sorted(triples, key=str, reverse=True):
        subject, predicate, value = triple.subject, abbreviated(triple.predicate.value), triple.object
        names |= {
            t: name for t in (subject, value) if isinstance(t, NamedNode) and (name := name_in(t.value, base))
        }
        if predicate == "kg:aspect" and isinstance(value, NamedNode) and isinstance(subject, NamedNode):
            aspects[subject] = name_in(value.value, base)
        elif (
            predicate == LABEL
            and isinstance(value, Literal)
            and (subject not in labels or shows(value.language or ""))
        ):
            labels[subject] = name_key(value.value)
    for subject, aspect in aspects.items():
        if subject not in names and len(aspect) == ASPECT and labels.get(subject):
            names[subject] = (*aspect, labels[subject])
    return names


def shows(language: str) -> bool:
    """Whether a preferred label in this language is the one that answers use."""
    return language.partition("-")[0] in ("", "en")


def statements_in(triples: Iterable[Triple], names: dict[NamedNode, Name]) -> Iterator[Statement]:
    for triple in triples:
        subject, predicate, value = triple.subject, abbreviated(triple.predicate.value), triple.object
        if not isinstance(subject, NamedNode) or subject not in names:
            continue
        name = names[subject]
        if isinstance(value, NamedNode) and value in names:
            yield _in_one_direction(name, predicate, names[value])
        elif isinstance(value, Literal) and predicate == "kg:allowedValue" and name_key(value.value):
            allowed = (*name, name_key(value.value))
            yield Statement(name, predicate, allowed)
            yield Statement(allowed, "kg:aspect", name)
            yield Statement(allowed, "skos:hiddenLabel", (), value.value, str(value), value.language or "")
        elif isinstance(value, Literal):
            yield Statement(name, predicate, (), value.value, str(value), value.language or "")
        elif isinstance(value, NamedNode):
            yield Statement(name, predicate, (), abbreviated(value.value), str(value))


def _in_one_direction(subject: Name, predicate: str, target: Name) -> Statement:
    if predicate in ("skos:narrower", "skos:narrowerTransitive"):
        return Statement(target, "skos:broader", subject)
    if predicate == "skos:broaderTransitive":
        return Statement(subject, "skos:broader", target)
    is_merge = predicate in ("skos:exactMatch", "owl:equivalentProperty", "owl:equivalentClass")
    return Statement(subject, "owl:sameAs" if is_merge else predicate, target)
