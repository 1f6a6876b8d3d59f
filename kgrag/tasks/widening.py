"""Adds to a small category's extraction what the whole shop knows."""

from dataclasses import replace

from kgrag.answers import Extraction, Fact
from kgrag.ranking.evidence import Evidence
from kgrag.tasks.extract import finished


def widen(answer: Extraction, wider: Extraction, evidence: Evidence) -> Extraction:
    """A stated value may be of any aspect, and an inferred one only of the category's own."""
    nodes = evidence.nodes
    listed = [fact for fact in answer.facts if answer.lists(fact)]
    for fact in (fact for fact in wider.facts if wider.lists(fact) and fact.node is not None):
        aspect = nodes.find_aspect(fact.aspect)
        may_infer = (
            aspect is not None and not evidence.is_item[aspect] and not nodes.rules.never_inferred[aspect]
        )
        if not (fact.span or (fact.support and may_infer)) or not nodes.admits(fact.aspect, fact.value):
            continue
        fact = _in_terms_of(fact, aspect, evidence)
        rivals = [other for other in listed if other.aspect == fact.aspect or _overlap(fact, other)]
        if all(_standing(fact) > _standing(other) for other in rivals):
            listed = [other for other in listed if other not in rivals] + [fact]
            if (
                aspect is not None
                and evidence.is_identity[aspect]
                and any(o.value != fact.value for o in rivals)
            ):
                listed = [other for other in listed if other.source == "stated" or other is fact]
    filled = {fact.aspect for fact in listed}
    unlisted = [fact for fact in answer.facts if not answer.lists(fact) and fact.aspect not in filled]
    return finished(replace(answer, note=None if listed else answer.note), nodes, listed, unlisted)


def _in_terms_of(fact: Fact, aspect: int | None, evidence: Evidence) -> Fact:
    nodes = evidence.nodes
    node = None if aspect is None else nodes.find(aspect, fact.value)
    return replace(
        fact,
        aspect=fact.aspect if aspect is None else nodes.aspect_labels[aspect],
        value=fact.value if node is None else nodes.labels[node],
        evidence=fact.evidence + ("" if fact.span else ", in the whole shop"),
        node=node,
    )


def _overlap(one: Fact, other: Fact) -> bool:
    return bool(one.span and other.span and one.span[0] < other.span[1] and other.span[0] < one.span[1])


def _standing(fact: Fact) -> tuple[bool, bool, float]:
    return bool(fact.curated), fact.source == "stated", fact.confidence
