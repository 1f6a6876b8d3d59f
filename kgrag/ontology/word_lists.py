"""The word lists of ontology/defaults.ttl, which a curator can add to."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TypeAlias

from pyoxigraph import Literal, NamedNode, Triple, parse

from kgrag.ontology.iris import KG
from kgrag.resources import resource
from kgrag.text.keys import key
from kgrag.text.phrases import Phrases

Entries: TypeAlias = tuple[tuple[str, str], ...]
"""The name of a list, and a phrase in it."""


@dataclass(frozen=True)
class WordLists:
    """What is known of listings before any is read. Names are held as keys."""

    placeholders: frozenset[str]
    yes_or_no: frozenset[str]
    identity_aspects: frozenset[str]
    item_aspects: frozenset[str]
    bundle_aspects: frozenset[str]
    compatibility_cues: Phrases
    bundle_cues: Phrases
    item_words: Phrases
    query_words: Phrases
    everyday_values: list[tuple[frozenset[str], Phrases]]
    """The names of an aspect, with values of it that everyone knows."""

    def is_placeholder(self, value: str) -> bool:
        """Whether a value says nothing, like "N/A" or "-"."""
        return not key(value) or key(value) in self.placeholders


def entries_in(triples: Iterable[Triple], predicate: str = "entry") -> Entries:
    """Each literal that a triple gives with this term of kg:, after its subject."""
    return tuple(
        (triple.subject.value.removeprefix(KG), triple.object.value)
        for triple in triples
        if triple.predicate.value == KG + predicate
        if isinstance(triple.subject, NamedNode) and isinstance(triple.object, Literal)
    )


@cache
def shipped_lists() -> dict[str, list[str]]:
    lists = defaultdict(list)
    for name, entry in entries_in(_defaults()):
        lists[name].append(entry)
    return dict(lists)


@cache
def schema_properties() -> dict[str, str]:
    """The schema.org property for the key of each common aspect."""
    return {key(name): iri for iri, name in entries_in(_defaults(), "aspectName")}


@cache
def _defaults() -> list[Triple]:
    return [quad.triple for quad in parse(path=resource("ontology", "defaults.ttl"))]


@lru_cache(maxsize=8)
def word_lists(added: Entries = ()) -> WordLists:
    """The lists that ship with kgrag, with a curator's entries."""
    lists = {
        name: shipped + [entry for to, entry in added if to == name]
        for name, shipped in shipped_lists().items()
    }
    return WordLists(
        placeholders=frozenset(map(key, lists["placeholders"])),
        yes_or_no=frozenset(map(key, lists["yesOrNo"])),
        identity_aspects=frozenset(map(key, lists["identityAspects"])),
        item_aspects=frozenset(map(key, lists["itemAspects"])),
        bundle_aspects=frozenset(map(key, lists["bundleAspects"])),
        compatibility_cues=Phrases(lists["compatibilityCues"]),
        bundle_cues=Phrases(lists["bundleCues"]),
        item_words=Phrases(lists["itemWords"]),
        query_words=Phrases(lists["queryWords"]),
        everyday_values=[
            (frozenset(map(key, lists[f"{kind}Aspects"])), Phrases(lists[f"{kind}s"]))
            for kind in ("color", "material", "size")
        ],
    )
