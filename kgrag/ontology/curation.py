"""Reads the word lists of ontology/defaults.ttl."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache

from pyoxigraph import Literal, NamedNode, parse

from kgrag.ontology.iris import KG
from kgrag.resources import resource
from kgrag.text.keys import key
from kgrag.text.phrases import Phrases


@dataclass(frozen=True)
class Curation:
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


@cache
def default_curation() -> Curation:
    """The curation that ships with kgrag."""
    lists: dict[str, list[str]] = defaultdict(list)
    for quad in parse(path=resource("ontology", "defaults.ttl")):
        if isinstance(quad.subject, NamedNode) and isinstance(quad.object, Literal):
            lists[quad.subject.value.removeprefix(KG)].append(quad.object.value)
    return Curation(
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
