"""Weighs each value of a listing against its title and its other values."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from rapidfuzz.fuzz import partial_ratio

from kgrag.answering.category import Category
from kgrag.answers import Extraction, Fact
from kgrag.arrays import row
from kgrag.enriching.breaches import breaches
from kgrag.enriching.doubt import Doubt
from kgrag.ranking.course import Course, fold_of
from kgrag.ranking.evidence import Evidence
from kgrag.tasks.extract import Extractor
from kgrag.tasks.subject import Given, Subject
from kgrag.text.keys import key
from kgrag.text.phrases import Phrases
from kgrag.text.tokens import tokenize

ALIKE = 85
"""Out of 100. Two values that are spelled this much alike are taken for one."""
UNHEARD_OF = 0.8
"""Scales the doubt of a value that no other listing has: it may be this seller's word for the right one."""


class Doubter:
    """Judges the listings of one category, each by the four folds in five that do not hold its title."""

    def __init__(self, category: Category) -> None:
        self._nodes, self._whole = category.nodes, category.extractor
        evidence = category.evidence
        readings = [category.reader.read(tokenize(title)) for title in evidence.sample.titles]
        self._course = Course(self._nodes, evidence.lexicon, evidence.word_lists, evidence.sample, readings)
        self._folds = self._course.folds()
        self._extractor = cache(self._blind_to)

    def doubts(self, subjects: Sequence[Subject]) -> list[list[Doubt]]:
        found: list[list[Doubt]] = [list(breaches(subject.given, self._nodes)) for subject in subjects]
        folds = np.array([fold_of(subject.reading) for subject in subjects])
        for fold in np.unique(folds).tolist():
            if extractor := self._extractor(fold):
                members = np.flatnonzero(folds == fold).tolist()
                answers = extractor.extract([replace(subjects[at], given=[]) for at in members])
                for at, answer in zip(members, answers, strict=True):
                    settled = {doubt.given for doubt in found[at]}
                    doubts = _against_listings(subjects[at], answer, extractor.evidence)
                    found[at] += [doubt for doubt in doubts if doubt.given not in settled]
        return found

    def _blind_to(self, fold: int) -> Extractor | None:
        others = np.flatnonzero(self._folds != fold)
        return replace(self._whole, evidence=self._course.part(others).evidence()) if len(others) else None


def _against_listings(subject: Subject, answer: Extraction, evidence: Evidence) -> Iterator[Doubt]:
    nodes, counts = evidence.nodes, evidence.statistics
    for given in subject.given:
        aspect = given.aspect
        if aspect is None or not nodes.single_valued[aspect] or evidence.is_item[aspect]:
            continue
        is_several = sum(value.aspect == aspect for value in subject.given) > 1
        facts = [fact for fact in (*answer.facts, *answer.runners_up) if fact.aspect == given.name]
        is_supported = any(fact.node == given.node and fact.node is not None and fact.span for fact in facts)
        if is_several or is_supported or any(Phrases([given.value]).find(subject.reading.tokens)):
            continue
        witnesses = [_by_title(fact) for fact in facts[:1]]
        witnesses += _by_other_values(subject, given, aspect, evidence)
        against = [witness for witness in witnesses if not _agrees(given, witness, evidence)]
        if against:
            best = max(against, key=lambda witness: witness.chance)
            seconded = max(
                (witness.chance for witness in against if witness.node == best.node and witness is not best),
                default=0,
            )
            opposed = max((witness.chance for witness in witnesses if witness not in against), default=0)
            certainty = (1 - (1 - best.chance) * (1 - seconded / 2)) * (1 - opposed)
            if given.node is None or not counts.node_counts[given.node]:
                certainty *= UNHEARD_OF
            yield Doubt(given, best.value, certainty, best.evidence)


@dataclass(frozen=True)
class _Witness:
    """Speaks for one value of an aspect."""

    value: str
    node: int | None
    chance: float
    evidence: str


def _by_title(fact: Fact) -> _Witness:
    """An inference from a handful of listings counts for less."""
    weight = fact.support.listings / (fact.support.listings + 1) if fact.support else 1
    return _Witness(fact.value, fact.node, fact.confidence * weight, fact.evidence)


def _by_other_values(subject: Subject, given: Given, aspect: int, evidence: Evidence) -> Iterator[_Witness]:
    """What the listings with each other value mostly have. Those with the seller's value speak for it."""
    nodes, counts, values = evidence.nodes, evidence.statistics, evidence.nodes.values_of(aspect)
    for other in subject.given:
        if other.node is None or other.aspect == aspect or not nodes.single_valued[other.aspect]:
            continue
        neighbours, together = row(counts.together, other.node)
        start, stop = neighbours.searchsorted([values.start, values.stop])
        if start < stop:
            neighbours, together = neighbours[start:stop], together[start:stop]
            node, most, total = int(neighbours[together.argmax()]), int(together.max()), int(together.sum())
            alike = int(together[neighbours == given.node].sum())
            said = f"in {most} of {total} other listings with {other.name} {other.value}"
            if node != given.node and not alike:
                yield _Witness(nodes.labels[node], node, most / (total + 2), said)
            elif alike and given.node is not None:
                lift = alike / (total + 1) - counts.node_counts[given.node] / counts.aspect_counts[aspect]
                yield _Witness(given.value, given.node, max(float(lift), 0), said)


def _agrees(given: Given, witness: _Witness, evidence: Evidence) -> bool:
    """Whether the two could be one value: by node, by hierarchy or by spelling."""
    rules, (one, other) = evidence.nodes.rules, (key(given.value), key(witness.value))
    if given.node is not None and witness.node in (
        given.node,
        *rules.broader(given.node),
        *rules.narrower(given.node),
    ):
        return True
    numbers = [
        [word for word in tokenize(text).words if word.isdigit()] for text in (given.value, witness.value)
    ]
    if all(numbers):
        return (
            numbers[0][0] == numbers[1][0]
            or set(numbers[0]) <= set(numbers[1])
            or set(numbers[1]) <= set(numbers[0])
        )
    return partial_ratio(one, other) >= ALIKE
