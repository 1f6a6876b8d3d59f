"""Checks a model's extraction against the input and the graph.

The model is one more witness. It can tip a close call into `aspects`. Whatever else it says that has
some support becomes a fact and no more. It cannot overrule the graph, so a weak one does no harm.
"""

from dataclasses import replace

from kgrag.answers import Extraction, Fact
from kgrag.ranking.evidence import Evidence
from kgrag.tasks.extract import aspects_of
from kgrag.tasks.subject import Subject
from kgrag.text.keys import key
from kgrag.text.phrases import Phrases

UNCHECKED = 0.5
"""The confidence of a value that only the model vouches for."""


def raw_extraction(answer: Extraction, said: dict[str, list[str]]) -> Extraction:
    evidence = "the model's answer, unchecked"
    facts = [
        Fact(aspect=name, value=value, source="model", confidence=UNCHECKED, evidence=evidence)
        for name, value in _pairs(said)
    ]
    return Extraction(input=answer.input, category=answer.category, aspects=said, facts=facts)


def ground_extraction(
    answer: Extraction,
    said: dict[str, list[str]],
    subject: Subject,
    evidence: Evidence,
    min_confidence: float,
) -> Extraction:
    """The graph's answer, with what the model adds that has support."""
    facts, dropped = list(answer.facts), []
    listed = [fact for fact in facts if answer.lists(fact)]
    for name, value in _pairs(said):
        if agreed := _find(facts, name, value):
            listed += [agreed] if agreed not in listed and agreed.is_close_call else []
            continue
        fact = _find(answer.runners_up, name, value)
        if fact is None and answer.facts:
            fact = _in_the_title(name, value, subject, evidence)
        if fact is None or fact.confidence < min_confidence or _displaces(fact, facts, subject, evidence):
            dropped.append(f"{name}: {value}")
            continue
        facts.append(replace(fact, source="model", evidence=f"named by the model, and {fact.evidence}"))
        if fact.is_close_call:
            listed.append(facts[-1])
    return replace(
        answer, aspects=aspects_of(listed), facts=facts, dropped=dropped, note=None if facts else answer.note
    )


def _pairs(aspects: dict[str, list[str]]) -> list[tuple[str, str]]:
    return [(name, value) for name, values in aspects.items() for value in values]


def _find(facts: list[Fact], name: str, value: str) -> Fact | None:
    """A model often loses the inch mark of `3"`, which ends its JSON string."""
    spellings = (key(value), f"{key(value)}in")
    return next(
        (fact for fact in facts if key(fact.aspect) == key(name) and key(fact.value) in spellings), None
    )


def _displaces(fact: Fact, others: list[Fact], subject: Subject, evidence: Evidence) -> bool:
    """Whether its aspect has no room for it, or its words already stand for another value."""
    aspect = evidence.nodes.find_aspect(fact.aspect)
    is_known = any(given.name == fact.aspect for given in subject.given)
    takes_one = aspect is None or is_known or evidence.nodes.single_valued[aspect]
    if takes_one and any(key(other.aspect) == key(fact.aspect) for other in others):
        return True
    spans = [other.span for other in others if other.span]
    return fact.span is not None and any(
        start < fact.span[1] and fact.span[0] < stop for start, stop in spans
    )


def _in_the_title(name: str, value: str, subject: Subject, evidence: Evidence) -> Fact | None:
    """A fact for a value that the title has word for word, under the graph's labels where it has them."""
    tokens, nodes = subject.reading.tokens, evidence.nodes
    places = [
        span
        for span in Phrases([value]).find(tokens)
        if set(subject.reading.foreign).isdisjoint(range(*span))
    ]
    if not places or evidence.word_lists.is_placeholder(value) or not nodes.admits(name, value):
        return None
    aspect, typed = nodes.find_aspect(name), tokens.quote(*places[0])
    node = None if aspect is None else nodes.find(aspect, value)
    return Fact(
        aspect=name if aspect is None else nodes.aspect_labels[aspect],
        value=typed if node is None else nodes.labels[node],
        source="model",
        confidence=UNCHECKED,
        evidence=f'"{typed}" in the title',
        span=tokens.span(*places[0]),
    )
