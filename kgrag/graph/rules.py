"""A category's curation, in terms of its nodes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np

from kgrag.arrays import Bools
from kgrag.ontology.edits import Edits
from kgrag.ontology.iris import name_key
from kgrag.ontology.statements import LABELS, Name

RELATIONS = ("skos:broader", "kg:implies", "kg:excludes", "kg:substituteFor", "kg:neverSubstituteFor")
Links = Mapping[int, list[int]]


class Rules:
    """A statement about something that the graph lacks, for now, has no effect."""

    def __init__(self, edits: Edits, aspects: Sequence[Name], numbers: Mapping[Name, int]) -> None:
        self._edits, self._aspects, self._numbers = edits, aspects, numbers
        self.relations = [
            (numbers[said.subject], said.predicate, numbers[said.target])
            for said in edits.saying(*RELATIONS)
            if said.subject in numbers and said.target in numbers
        ]
        self._forward: dict[str, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
        self._backward: dict[str, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
        for subject, predicate, target in self.relations:
            self._forward[predicate][subject].append(target)
            self._backward[predicate][target].append(subject)

    def __bool__(self) -> bool:
        return bool(self._edits.statements)

    def flagged(self, predicate: str, setting: bool = True) -> Bools:
        """For each aspect, whether the curator has set this property so."""
        names = {said.subject for said in self._edits.saying(predicate) if said.is_true == setting}
        return np.array([aspect in names for aspect in self._aspects], bool)

    @cached_property
    def never_inferred(self) -> Bools:
        return self.flagged("kg:neverInferred")

    @cached_property
    def required(self) -> Bools:
        return self.flagged("kg:required")

    def broader(self, node: int) -> list[int]:
        """All that the node is a kind of, the nearest first."""
        return _reached([node], self._forward["skos:broader"])[1:]

    def narrower(self, node: int) -> list[int]:
        return _reached([node], self._backward["skos:broader"])[1:]

    def implied(self, node: int) -> list[int]:
        """What follows from a node, or from anything that it is a kind of, and so on."""
        implies = self._forward["kg:implies"]
        holding = _reached([node], implies, self._forward["skos:broader"])
        return [
            other for other in dict.fromkeys(t for h in holding for t in implies.get(h, ())) if other != node
        ]

    def excluded(self, node: int) -> set[int]:
        """What never goes with a node. That holds both ways, and of narrower values too."""
        sides = (self._forward["kg:excludes"], self._backward["kg:excludes"])
        if not any(sides):
            return set()
        others = [
            other for kind in (node, *self.broader(node)) for side in sides for other in side.get(kind, ())
        ]
        return set(_reached(others, self._backward["skos:broader"]))

    def substitutes(self, node: int) -> list[int]:
        return self._backward["kg:substituteFor"].get(node, [])

    def never_substitutes(self, node: int) -> list[int]:
        return self._backward["kg:neverSubstituteFor"].get(node, [])

    def labels(self, *predicates: str) -> list[tuple[int, str]]:
        said = self._edits.saying(*predicates or LABELS)
        return [
            (self._numbers[statement.subject], statement.text)
            for statement in said
            if statement.subject in self._numbers
        ]

    @cached_property
    def aliases(self) -> list[tuple[int, str]]:
        """The labels that link on the curator's word: other names for a value, and a declared value's own."""
        return [
            (self._numbers[said.subject], said.text)
            for said in self._edits.saying(*LABELS)
            if said.subject in self._numbers
            and (
                name_key(said.text) != said.subject[-1]
                or (said.subject in self._edits.declared and said.predicate != "skos:hiddenLabel")
            )
        ]


def _reached(starts: Iterable[int], *relations: Links) -> list[int]:
    """The starts, and all that the relations lead to from them, breadth first."""
    reached = list(dict.fromkeys(starts))
    seen = set(reached)
    for node in reached:
        new = dict.fromkeys(
            other for links in relations for other in links.get(node, ()) if other not in seen
        )
        reached += new
        seen.update(new)
    return reached
