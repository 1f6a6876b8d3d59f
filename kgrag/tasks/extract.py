"""Extraction and inference: picks, from the ranked candidates, the values that an item has."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from kgrag.answers import NOTHING_KNOWN, Extraction, Fact
from kgrag.arrays import Bools, Floats, highest
from kgrag.graph.model import Nodes
from kgrag.linking.mentions import Place
from kgrag.linking.reading import Batch
from kgrag.ranking.clues import Clues, consult
from kgrag.ranking.evidence import Evidence
from kgrag.ranking.features import Table, tabulate
from kgrag.ranking.ranker import Ranker
from kgrag.ranking.tagger import Tagger
from kgrag.settings import SURE
from kgrag.tasks.facts import Candidate, FactWriter, candidates_at
from kgrag.tasks.guards import Guards
from kgrag.tasks.overruling import is_ruled_out, overrule
from kgrag.tasks.subject import Subject

BATCH = 256
SELDOM_GIVEN = 0.05
"""A sure fact is shown though it missed `aspects`, unless it is inferred and given less often than this."""
CLOSE_CALL = 0.7
"""Of the threshold. Giving such a value is about even for F1, so a model may tip it."""
RUNNER_UP = 0.1
VOUCHED = 0.99


@dataclass(frozen=True)
class Extractor:
    """Answers for one category."""

    evidence: Evidence
    tagger: Tagger
    ranker: Ranker

    def extract(self, subjects: Sequence[Subject], min_confidence: float = 0) -> Iterator[Extraction]:
        for start in range(0, len(subjects), BATCH):
            yield from self._extract_batch(subjects[start : start + BATCH], min_confidence)

    def _extract_batch(self, subjects: Sequence[Subject], min_confidence: float) -> Iterator[Extraction]:
        nodes = self.evidence.nodes
        if not len(nodes):
            yield from (_answer(subject, nodes, [], [], []) for subject in subjects)
            return
        batch = Batch([subject.reading for subject in subjects])
        clues = consult(self.evidence, self.tagger, batch, [subject.known_nodes for subject in subjects])
        table = tabulate(self.evidence, clues)
        vouched = self._vouched(clues, table)
        confidence, given = self._chances(subjects, clues, table, vouched)
        chance, candidates = confidence * given, table.candidates
        trusted = confidence >= min_confidence
        listed = trusted & (chance >= self.ranker.threshold)
        sure = trusted & (confidence >= SURE) & ((given >= SELDOM_GIVEN) | (table.start >= 0))

        is_close = ~listed & (chance >= CLOSE_CALL * self.ranker.threshold)
        order = np.lexsort((-chance, candidates.text))
        order = order[(sure | (trusted & (chance >= RUNNER_UP)))[order]]
        rows = candidates_at(order, table, confidence, is_close, vouched)
        is_listed, is_shown = listed[order].tolist(), (listed | sure)[order].tolist()
        writer = FactWriter(self.evidence, clues, candidates.new_labels)
        bounds = np.searchsorted(candidates.text[order], np.arange(len(subjects) + 1)).tolist()
        for subject, places in zip(subjects, map(range, bounds, bounds[1:]), strict=True):
            kept = self._compatible(rows, [at for at in places if is_shown[at]])
            yield _answer(
                subject,
                nodes,
                listed=[writer.fact(rows[at]) for at in kept if is_listed[at]],
                unlisted=[writer.fact(rows[at]) for at in kept if not is_listed[at]],
                runners_up=[writer.fact(rows[at]) for at in places if at not in kept],
            )

    def _vouched(self, clues: Clues, table: Table) -> Bools:
        """The candidates that the text calls by a name that a curator gave them."""
        mentions = clues.mentions
        at, found = table.candidates.find(mentions.text, mentions.node)
        is_vouched = found & self.evidence.vouched[mentions.sense] & (mentions.place == Place.ALONE)
        return np.bincount(at[is_vouched], minlength=len(table.candidates)) > 0

    def _chances(
        self, subjects: Sequence[Subject], clues: Clues, table: Table, vouched: Bools
    ) -> tuple[Floats, Floats]:
        """The ranker's two chances, held to the rules that no statistics may overturn."""
        candidates, (first, slot) = table.candidates, table.candidates.slots
        given = self.ranker.given(table)[slot]
        given = np.maximum(given, vouched | self.evidence.nodes.rules.required[candidates.aspect])
        # Nothing of an aspect that is neither stated nor likely to be given can reach the answer.
        matters = highest(slot, (table.start >= 0) | (given >= SELDOM_GIVEN), len(first))[slot] > 0
        confidence = self.ranker.right(table, matters)
        takes_one = self.evidence.nodes.single_valued[candidates.aspect]
        is_displaced = takes_one & (highest(slot, vouched, len(first))[slot] > 0)
        confidence = np.where(vouched, VOUCHED, confidence * ~is_displaced)
        confidence = Guards(self.evidence, clues, table, subjects).apply(confidence)
        total = np.maximum(np.bincount(slot, confidence, len(first)), 1)[slot]
        return np.where(takes_one, confidence / total, confidence), given

    def _compatible(self, rows: list[Candidate], best_first: list[int]) -> list[int]:
        """One value for a single-valued aspect, and no new value made of another value's words."""
        kept: list[int] = []
        filled: set[int] = set()
        claimed: set[int] = set()
        for at in best_first:
            aspect, words = rows[at].aspect, range(rows[at].start, rows[at].stop)
            if aspect in filled or (
                rows[at].value >= len(self.evidence.nodes) and not claimed.isdisjoint(words)
            ):
                continue
            kept.append(at)
            claimed.update(words)
            if self.evidence.nodes.single_valued[aspect]:
                filled.add(aspect)
        return kept


def _answer(
    subject: Subject, nodes: Nodes, listed: list[Fact], unlisted: list[Fact], runners_up: list[Fact]
) -> Extraction:
    known = [
        Fact(
            aspect=given.name,
            value=given.value,
            source="stated",
            confidence=1.0,
            evidence="given by the seller",
            node=given.node,
        )
        for given in subject.given
    ]
    listed = known + sorted(listed, key=lambda fact: fact.span or (np.inf,))
    note = None if listed or unlisted else _why_empty(subject, runners_up)
    answer = Extraction(input=subject.request.text, category=nodes.category, runners_up=runners_up, note=note)
    return finished(answer, nodes, listed, unlisted)


def finished(answer: Extraction, nodes: Nodes, listed: list[Fact], unlisted: list[Fact]) -> Extraction:
    """An answer with these facts, as far as the curation lets them stand."""
    if nodes.rules:
        standing = overrule(nodes, listed + unlisted)
        listed, unlisted = [f for f in standing if f not in unlisted], [f for f in standing if f in unlisted]
        required = (nodes.aspect_labels[at] for at in nodes.rules.required.nonzero()[0])
        answer = replace(
            answer,
            runners_up=[fact for fact in answer.runners_up if not is_ruled_out(nodes, fact, standing)],
            missing=[name for name in required if all(fact.aspect != name for fact in listed)] or None,
        )
    return replace(answer, aspects=aspects_of(listed), facts=listed + unlisted)


def _why_empty(subject: Subject, runners_up: list[Fact]) -> str:
    if runners_up:
        return "No value is sure enough."
    return "The text names only a product that this item fits." if subject.reading.foreign else NOTHING_KNOWN


def aspects_of(facts: Sequence[Fact]) -> dict[str, list[str]]:
    aspects: dict[str, list[str]] = {}
    for fact in facts:
        aspects.setdefault(fact.aspect, []).append(fact.value)
    return aspects
