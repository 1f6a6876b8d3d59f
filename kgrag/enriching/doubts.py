"""Weighs each value of a listing against its title and its other values."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from rapidfuzz.fuzz import partial_ratio

from kgrag.answering.category import Category
from kgrag.answers import Extraction, Fact
from kgrag.arrays import row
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


@dataclass(frozen=True)
class Doubt:
    given: Given
    expected: str
    certainty: float
    evidence: str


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
        found: list[list[Doubt]] = [list(self._against_curation(subject)) for subject in subjects]
        folds = np.array([fold_of(subject.reading) for subject in subjects])
        for fold in np.unique(folds).tolist():
            if extractor := self._extractor(fold):
                own = np.flatnonzero(folds == fold).tolist()
                answers = extractor.extract([replace(subjects[at], given=[]) for at in own])
                for at, answer in zip(own, answers, strict=True):
                    settled = {doubt.given for doubt in found[at]}
                    doubts = _against_listings(subjects[at], answer, extractor.evidence)
                    found[at] += [doubt for doubt in doubts if doubt.given not in settled]
        return found

    def _blind_to(self, fold: int) -> Extractor | None:
        others = np.flatnonzero(self._folds != fold)
        return replace(self._whole, evidence=self._course.part(others).evidence()) if len(others) else None

    def _against_curation(self, subject: Subject) -> Iterator[Doubt]:
        nodes, rules = self._nodes, self._nodes.rules
        if not rules:
            return
        for given in subject.given:
            if (
                given.aspect is not None
                and given.node is None
                and nodes.edits.is_outside_list(nodes.name_of(given.name, given.value))
            ):
                yield Doubt(given, "", 1, "curated: it is not one of the aspect's allowed values")
            for other in (own for own in subject.given if own.node is not None and given.node is not None):
                assert given.node is not None and other.node is not None
                rivals = [
                    n
                    for n in rules.implied(other.node)
                    if nodes.aspects[n] == given.aspect and nodes.single_valued[given.aspect]
                ]
                if rivals and {
                    given.node,
                    *rules.broader(given.node),
                    *rules.narrower(given.node),
                }.isdisjoint(rivals):
                    yield Doubt(
                        given, nodes.labels[rivals[0]], 1, f"curated: {other.name} {other.value} implies it"
                    )
                elif given.node > other.node and given.node in rules.excluded(other.node):
                    yield Doubt(given, "", 1, f"curated: it never goes with {other.name} {other.value}")
        for aspect in rules.required.nonzero()[0].tolist():
            if all(given.aspect != aspect for given in subject.given):
                yield Doubt(
                    Given(nodes.aspect_labels[aspect], "", aspect, None), "", 1, "curated: it is required"
                )


def _against_listings(subject: Subject, answer: Extraction, evidence: Evidence) -> Iterator[Doubt]:
    nodes, counts = evidence.nodes, evidence.statistics
    for given in subject.given:
        aspect = given.aspect
        if aspect is None or not nodes.single_valued[aspect] or evidence.is_item[aspect]:
            continue
        is_several = sum(own.aspect == aspect for own in subject.given) > 1
        facts = [own for own in (*answer.facts, *answer.runners_up) if own.aspect == given.name]
        is_supported = any(own.node == given.node and own.node is not None and own.span for own in facts)
        if is_several or is_supported or any(Phrases([given.value]).find(subject.reading.tokens)):
            continue
        witnesses = [_by_title(fact) for fact in facts[:1]]
        witnesses += _by_other_values(subject, given, aspect, evidence)
        against = [own for own in witnesses if not _agrees(given, own, evidence)]
        if against:
            best = max(against, key=lambda own: own.chance)
            seconded = max(
                (own.chance for own in against if own.node == best.node and own is not best), default=0
            )
            opposed = max((own.chance for own in witnesses if own not in against), default=0)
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
