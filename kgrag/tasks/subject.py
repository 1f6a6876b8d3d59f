"""A request, read against its category."""

from dataclasses import dataclass

from kgrag.graph.model import Nodes
from kgrag.linking.reading import Reader, Reading
from kgrag.ontology.curation import Curation
from kgrag.tasks.request import Request
from kgrag.text.keys import tidy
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
            aspect = nodes.find_aspect(name)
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
