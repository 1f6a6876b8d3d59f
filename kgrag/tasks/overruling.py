"""Holds an extraction to the facts that a curator has stated."""

from collections.abc import Iterable

from kgrag.answers import Fact
from kgrag.graph.model import Nodes


def overrule(nodes: Nodes, facts: list[Fact]) -> list[Fact]:
    """The facts that can stand together, with what they imply.

    What the seller states always stands. An inferred fact gives way to any surer one that rules it out.
    """
    standing = [fact for fact in facts if fact.source == "stated"]
    inferred = sorted((fact for fact in facts if fact.source != "stated"), key=lambda fact: -fact.confidence)

    def take(fact: Fact) -> None:
        if not any(_entails(nodes, other, fact) for other in standing) and not is_ruled_out(
            nodes, fact, standing
        ):
            standing.append(fact)

    for implied in [consequence for fact in standing for consequence in _implied(nodes, fact)]:
        take(implied)
    for fact in inferred:
        together = [fact, *_implied(nodes, fact)]
        if not any(is_ruled_out(nodes, consequence, standing) for consequence in together):
            for consequence in together:
                take(consequence)
    return standing


def is_ruled_out(nodes: Nodes, fact: Fact, standing: Iterable[Fact]) -> bool:
    """Whether another fact excludes this one, or has taken its aspect's only place."""
    if fact.node is None:
        return False
    excluded, takes_one = nodes.rules.excluded(fact.node), nodes.single_valued[nodes.aspects[fact.node]]
    return any(
        other.node in excluded
        or (takes_one and other.aspect == fact.aspect and not _entails(nodes, other, fact))
        for other in standing
    )


def _entails(nodes: Nodes, fact: Fact, other: Fact) -> bool:
    """Whether they are the same value, or the first is a kind of the second."""
    return fact.node is not None and other.node in (fact.node, *nodes.rules.broader(fact.node))


def _implied(nodes: Nodes, fact: Fact) -> list[Fact]:
    return [
        Fact(
            aspect=nodes.aspect_label(node),
            value=nodes.labels[node],
            source="inferred",
            confidence=fact.confidence,
            evidence=f"curated: {fact.aspect} {fact.value} implies it",
            curated=True,
            node=node,
        )
        for node in ([] if fact.node is None else nodes.rules.implied(fact.node))
        if not nodes.rules.never_inferred[nodes.aspects[node]]
    ]
