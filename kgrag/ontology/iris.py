"""IRIs. They derive from keys alone, so they survive rebuilds and changes of label."""

from hashlib import blake2b
from urllib.parse import quote

from pyoxigraph import NamedNode

from kgrag.errors import InputError
from kgrag.text.keys import key

ONTOLOGY = "https://kgrag.example/ns"
"""Also the name of the graph that holds it."""
KG = f"{ONTOLOGY}#"
PREFIXES = {
    "kg": KG,
    "owl": "http://www.w3.org/2002/07/owl#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "schema": "https://schema.org/",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}
LONGEST_KEY = 64


def checked_base(base_iri: str) -> str:
    """A base IRI to which a path can be appended."""
    base = base_iri if base_iri.endswith(("/", "#")) else base_iri + "/"
    try:
        return NamedNode(base).value
    except ValueError as error:
        raise InputError(
            f'The base IRI "{base_iri}" is not valid ({error}). Give one such as https://shop.example/kg/.'
        ) from error


def iri(base: str, *keys: str) -> str:
    """The IRI of a category, of its aspect, or of that aspect's value."""
    return base + "/".join(quote(step, safe="") for step in keys)


def name_key(name: str) -> str:
    """A name's key, as its IRI has it. A long one is cut, and told apart by its digest."""
    whole = key(name)
    return whole if len(whole) <= LONGEST_KEY else f"{whole[: LONGEST_KEY // 2]}~{digest(whole)}"


def abbreviated(iri: str) -> str:
    """An IRI with its usual prefix, if it has one."""
    return next(
        (
            f"{name}:{iri[len(namespace) :]}"
            for name, namespace in PREFIXES.items()
            if iri.startswith(namespace)
        ),
        iri,
    )


def expanded(term: str) -> str:
    prefix, _, local = term.partition(":")
    return PREFIXES[prefix] + local if prefix in PREFIXES else term


def digest(text: str) -> str:
    """Sixteen hexadecimal digits that stand for a text."""
    return blake2b(text.encode(), digest_size=8).hexdigest()
