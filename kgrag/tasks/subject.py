"""A request, read against its category."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from rapidfuzz import process
from rapidfuzz.distance import OSA

from kgrag.graph.model import Nodes
from kgrag.linking.reading import Reader, Reading
from kgrag.ontology.word_lists import WordLists
from kgrag.tasks.request import Request
from kgrag.text.keys import key, tidy
from kgrag.text.tokens import Tokens


@dataclass(frozen=True)
class Given:
    """A value that the seller has already given. The graph may lack its aspect or its node."""

    name: str
    value: str
    aspect: int | None
    node: int | None


@dataclass(frozen=True)
class Subject:
    """What a task works on."""

    request: Request
    reading: Reading
    given: list[Given]

    @classmethod
    def of(
        cls, request: Request, tokens: Tokens, reader: Reader, nodes: Nodes, word_lists: WordLists
    ) -> "Subject":
        given = []
        for name, values in request.known.items():
            aspect = aspect_named(name, nodes)
            label = name if aspect is None else nodes.aspect_labels[aspect]
            for value in dict.fromkeys(map(tidy, values)):
                node = None if aspect is None else nodes.find(aspect, value)
                if node is not None or not word_lists.is_placeholder(value):
                    given.append(Given(label, value, aspect, node))
        return cls(request, reader.read(tokens), given)

    def with_implied(self, linked: Iterable[int], nodes: Nodes) -> "Subject":
        """As if the seller had also given what the curation implies, for aspects that are still open."""
        held = [*linked, *self.known_nodes]
        settled = {*nodes.aspects[held].tolist(), *(given.aspect for given in self.given)}
        implied = {
            int(nodes.aspects[implication]): implication
            for node in held
            for implication in nodes.rules.implied(node)
        }
        more = [
            Given(nodes.aspect_labels[aspect], nodes.labels[node], aspect, node)
            for aspect, node in implied.items()
            if aspect not in settled and not nodes.rules.never_inferred[aspect]
        ]
        return replace(self, given=self.given + more)

    @property
    def known_nodes(self) -> list[int]:
        return [given.node for given in self.given if given.node is not None]


def aspect_named(name: str, nodes: Nodes) -> int | None:
    """A seller's "Colour" is the graph's Color. Otherwise the answer could contradict it."""
    aspect = nodes.find_aspect(name)
    if aspect is None and key(name).isalpha() and len(key(name)) >= 5:
        near = process.extractOne(key(name), nodes.aspect_keys, scorer=OSA.distance, score_cutoff=1)
        return near[2] if near and near[0].isalpha() and near[0][0] == key(name)[0] else None
    return aspect
