"""Finds where a listing breaks what the curator has laid down."""

from collections.abc import Iterator
from itertools import permutations

from kgrag.enriching.doubt import Doubt
from kgrag.graph.model import Nodes
from kgrag.tasks.subject import Given


def breaches(values: list[Given], nodes: Nodes) -> Iterator[Doubt]:
    rules = nodes.rules
    if not rules:
        return
    for given in values:
        if nodes.edits.is_outside_list(nodes.name_of(given.name, given.value)):
            yield Doubt(given, "", 1, "curated: it is not one of the aspect's allowed values")
    linked = {given.node: given for given in values if given.node is not None}
    for (node, given), (other_node, other) in permutations(linked.items(), 2):
        aspect, kin = nodes.aspects[node], {node, *rules.broader(node), *rules.narrower(node)}
        implied = [rival for rival in rules.implied(other_node) if nodes.aspects[rival] == aspect]
        if implied and nodes.single_valued[aspect] and kin.isdisjoint(implied):
            yield Doubt(given, nodes.labels[implied[0]], 1, f"curated: {other.name} {other.value} implies it")
        elif node > other_node and node in rules.excluded(other_node):
            yield Doubt(given, "", 1, f"curated: it never goes with {other.name} {other.value}")
    for required in rules.required.nonzero()[0].tolist():
        if all(given.aspect != required for given in values):
            yield Doubt(
                Given(nodes.aspect_labels[required], "", required, None), "", 1, "curated: it is required"
            )
