"""A request, read against its category."""

from dataclasses import dataclass

from rapidfuzz import process
from rapidfuzz.distance import OSA

from kgrag.graph.model import Nodes
from kgrag.linking.reading import Reader, Reading
from kgrag.ontology.curation import Curation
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
        cls, request: Request, tokens: Tokens, reader: Reader, nodes: Nodes, curation: Curation
    ) -> "Subject":
        given = []
        for name, values in request.known.items():
            aspect = _aspect_named(name, nodes)
            label = name if aspect is None else nodes.aspect_labels[aspect]
            for value in dict.fromkeys(map(tidy, values)):
                if not curation.is_placeholder(value):
                    given.append(
                        Given(label, value, aspect, None if aspect is None else nodes.find(aspect, value))
                    )
        return cls(request, reader.read(tokens), given)

    @property
    def known_nodes(self) -> list[int]:
        return [given.node for given in self.given if given.node is not None]


def _aspect_named(name: str, nodes: Nodes) -> int | None:
    """A seller's "Colour" is the graph's Color. Otherwise the answer could contradict it."""
    aspect = nodes.find_aspect(name)
    if aspect is None and key(name).isalpha() and len(key(name)) >= 5:
        near = process.extractOne(key(name), nodes.aspect_keys, scorer=OSA.distance, score_cutoff=1)
        return near[2] if near and near[0].isalpha() and near[0][0] == key(name)[0] else None
    return aspect
