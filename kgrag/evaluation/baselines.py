"""The simple answers that kgrag's own must beat."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from kgrag.answering.catalogue import Catalogue
from kgrag.answering.category import Category
from kgrag.arrays import row, top
from kgrag.context.builder import Size
from kgrag.context.templates import Templates
from kgrag.datasets.cases import Case
from kgrag.errors import InputError
from kgrag.evaluation.metrics import jaccard
from kgrag.settings import MAX_TITLE_LENGTH, REWRITES
from kgrag.storage.folder import Version
from kgrag.tasks.subject import Subject

LEAST_NEIGHBOUR_SCORE = 0.3
SIMILAR_LISTINGS = 10
LEAST_VOTE = 0.4

Baseline = Callable[[Category, Subject], Any]


class Baselines:
    """Runs a baseline on the same graph, with the same linking."""

    def __init__(self, graph: Path) -> None:
        self._version = Version(graph)
        self._catalogue = Catalogue(self._version.path, self._version.manifest, Templates())

    def answerer(self, baseline: Baseline) -> Callable[[Case], Any]:
        """A function that gives the baseline's answer, or None where it has none."""

        def answer(case: Case) -> Any:
            try:
                category = self._catalogue.category_for(case.request)
                return category and baseline(category, category.subject(case.request))
            except InputError:
                return None

        return answer


def _formula_aspects(category: Category, subject: Subject) -> dict[str, list[str]]:
    """The linked values, and for each other aspect its best neighbour, if the score is high enough."""
    context = category.context(subject, Size(neighbours=30, similar=0))
    aspects: dict[str, list[str]] = defaultdict(list)
    for linked in context.linked:
        aspects[linked.aspect].append(linked.value)
    for neighbour in context.neighbours:
        if neighbour.score >= LEAST_NEIGHBOUR_SCORE:
            aspects.setdefault(neighbour.aspect, [neighbour.value])
    return aspects


def _formula_title(category: Category, subject: Subject) -> str:
    """The query, followed by those values."""
    title = subject.request.text
    for value, *_ in _formula_aspects(category, subject).values():
        if value.casefold() not in title.casefold() and len(title) + len(value) < MAX_TITLE_LENGTH:
            title += f" {value}"
    return title


def _similar(category: Category, subject: Subject) -> list[tuple[int, float]]:
    listings, cosines = category.evidence.index.most_similar(subject.reading, SIMILAR_LISTINGS)
    return list(zip(listings.tolist(), (cosines**3 / (cosines**3).sum()).tolist(), strict=True))


def _voted_aspects(category: Category, subject: Subject) -> dict[str, list[str]]:
    votes: dict[int, float] = defaultdict(float)
    for listing, weight in _similar(category, subject):
        for node in row(category.evidence.sample.nodes, listing)[0].tolist():
            votes[node] += weight
    nodes, aspects = category.nodes, defaultdict[str, list[str]](list)
    for node in sorted(votes, key=votes.__getitem__, reverse=True):
        has_room = nodes.aspect_label(node) not in aspects or not nodes.single_valued[nodes.aspects[node]]
        if votes[node] >= LEAST_VOTE and has_room:
            aspects[nodes.aspect_label(node)].append(nodes.labels[node])
    return aspects


def _central_title(category: Category, subject: Subject) -> str:
    titles = [
        (category.evidence.sample.titles[listing], weight) for listing, weight in _similar(category, subject)
    ]
    centrality = {
        title: sum(weight * jaccard(title, other) for other, weight in titles) for title, _ in titles
    }
    return max(centrality, key=centrality.__getitem__, default="")


def _substitutes(by_stock: bool) -> Baseline:
    def rewrites(category: Category, subject: Subject) -> list[str]:
        nodes, tokens = category.nodes, subject.reading.tokens
        wanted = [nodes.require_aspect(name) for name in subject.request.aspects]
        slots = category.slot_finder.slots(subject.reading, (), wanted)
        slot = next((slot for slot in slots if not wanted or slot.aspect in wanted), None)
        if slot is None or (slot.node is None and not by_stock):
            return []
        values = nodes.values_of(slot.aspect)
        scores = nodes.counts[values].astype(np.float32)
        if not by_stock and slot.node is not None:
            scores = category.vectors.cosines(slot.node, values) + 2
        start, stop = tokens.span(slot.start, slot.stop)
        others = [values[at] for at in top(scores, REWRITES + 1) if values[at] != slot.node][:REWRITES]
        return [tokens.text[:start] + nodes.labels[node] + tokens.text[stop:] for node in others]

    return rewrites


BASELINES: dict[str, dict[str, Baseline]] = {
    "extract": {"The paper's formula": _formula_aspects, "Similar listings": _voted_aspects},
    "title": {"The paper's formula": _formula_title, "Similar listings": _central_title},
    "rewrite": {
        "The paper's cosine": _substitutes(by_stock=False),
        "Best-stocked values": _substitutes(by_stock=True),
    },
}
