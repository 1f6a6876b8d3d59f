"""Checks a model's extraction against the input and the graph.

The model is one more witness. It can tip a value that the graph already half believes, or point to
words of the title that nothing else explains. It cannot overrule the graph, so a weak one does no harm.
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
USUAL = 0.3


def raw_extraction(answer: Extraction, said: dict[str, list[str]]) -> Extraction:
    facts = [
        Fact(
            aspect=name,
            value=value,
            source="model",
            confidence=UNCHECKED,
            evidence="the model's answer, unchecked",
        )
        for name, values in said.items()
        for value in values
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
    nodes = evidence.nodes
    listed = [fact for fact in answer.facts if fact.value in answer.aspects.get(fact.aspect, ())]
    unlisted = [fact for fact in answer.facts if fact not in listed]
    dropped = []
    for name, value in ((name, value) for name, values in said.items() for value in values):
        aspect, pair = nodes.find_aspect(name), (key(name), key(value))
        if _find(listed, pair):
            continue
        takes_one = (
            aspect is None or nodes.single_valued[aspect] or key(name) in map(key, subject.request.known)
        )
        is_taken = takes_one and any(
            key(fact.aspect) == pair[0] for fact in listed + unlisted if not _find([fact], pair)
        )
        fact = _find(unlisted + answer.runners_up, pair) or _from_input(
            name, value, subject, evidence, listed + unlisted
        )
        if is_taken or fact is None or fact.confidence < min_confidence:
            dropped.append(f"{name}: {value}")
        elif fact.source != "model" and not _is_clashing(fact, listed):
            unlisted = [other for other in unlisted if other != fact]
            listed.append(replace(fact, source="model", evidence=f"named by the model, and {fact.evidence}"))
        elif fact.source == "model":
            traits = evidence.aspect_traits
            is_usual = (
                aspect is not None
                and min(traits["usually_given"][aspect], traits["usually_stated"][aspect]) >= USUAL
            )
            (listed if is_usual else unlisted).append(fact)
    facts = listed + unlisted
    return replace(
        answer, aspects=aspects_of(listed), facts=facts, dropped=dropped, note=None if facts else answer.note
    )


def _find(facts: list[Fact], pair: tuple[str, str]) -> Fact | None:
    """A model often loses the inch mark of `3"`, which ends its JSON string."""
    spellings = (pair, (pair[0], f"{pair[1]}in"))
    return next((fact for fact in facts if (key(fact.aspect), key(fact.value)) in spellings), None)


def _is_clashing(fact: Fact, others: list[Fact]) -> bool:
    """Whether its words already stand for another value."""
    spans = [other.span for other in others if other.span]
    return fact.span is not None and any(
        start < fact.span[1] and fact.span[0] < stop for start, stop in spans
    )


def _from_input(
    name: str, value: str, subject: Subject, evidence: Evidence, others: list[Fact]
) -> Fact | None:
    """A fact for a value that the title has word for word, under the graph's labels where it has them."""
    tokens, nodes = subject.reading.tokens, evidence.nodes
    if evidence.curation.is_placeholder(value):
        return None
    aspect = nodes.find_aspect(name)
    node = None if aspect is None else nodes.find(aspect, value)
    for start, stop in Phrases([value]).find(tokens):
        fact = Fact(
            aspect=name if aspect is None else nodes.aspect_labels[aspect],
            value=tokens.quote(start, stop) if node is None else nodes.labels[node],
            source="model",
            confidence=UNCHECKED,
            evidence=f'named by the model, and "{tokens.quote(start, stop)}" in the title',
            span=tokens.span(start, stop),
        )
        if not _is_clashing(fact, others) and set(subject.reading.foreign).isdisjoint(range(start, stop)):
            return fact
    return None
