"""Learns a tagger and a ranker from the inventory itself.

Each listing is answered from the listings of the other folds, and its own aspects mark the answer.
"""

from collections.abc import Iterator, Sequence
from math import ceil

import numpy as np

from kgrag.arrays import Bools, Ints, cells, row
from kgrag.graph.model import Sample
from kgrag.linking.reading import Batch, Reader
from kgrag.ranking.boosting import Marked, fit_ranker
from kgrag.ranking.clues import consult
from kgrag.ranking.course import FOLDS, Course
from kgrag.ranking.evidence import Evidence
from kgrag.ranking.features import Table, tabulate
from kgrag.ranking.ranker import Ranker, slot_problem, value_problem
from kgrag.ranking.tagger import Tagger
from kgrag.ranking.tagger_training import lessons_from, train_tagger
from kgrag.text.keys import key
from kgrag.text.tokens import Tokens, tokenize

MOST_RANKED = 6_000
MOST_TAGGED = 8_000
MOST_TAGGED_A_CATEGORY = 1_500
FEWEST_RANKED = 60
SHORTENED = 0.15
"""The share of the titles that are also asked as short queries."""
BATCH = 256


def train(courses: Sequence[Course], only_tagged: Sequence[Course], seed: int) -> tuple[Tagger, Ranker]:
    """One tagger and one ranker for them all. The ranker names no category, so a few are enough for it."""
    random = np.random.default_rng(seed)
    folds = [course.folds() for course in courses]
    listings = sum(map(len, folds))
    ranked_folds = min(FOLDS, ceil(MOST_RANKED * FOLDS / listings))

    def tagger_from(chosen: list[Bools], more: Sequence[Course]) -> Tagger:
        most = min(ceil(MOST_TAGGED / len(courses)), MOST_TAGGED_A_CATEGORY)
        parts = [
            c.part(random.permutation(np.flatnonzero(is_chosen))[:most])
            for c, is_chosen in zip(courses, chosen, strict=True)
        ]
        return train_tagger([lessons_from(p.nodes, p.lexicon, p.sample, p.readings) for p in (*parts, *more)])

    # With listings to spare, one tagger is trained on those that the ranker never sees.
    spare = ranked_folds < FOLDS
    tagger = tagger_from(
        [fold_of_each >= (ranked_folds if spare else 0) for fold_of_each in folds], only_tagged
    )
    if len({title for course in courses for title in course.sample.titles}) < FEWEST_RANKED:
        return tagger, Ranker()
    marked: list[Marked] = []
    for fold in range(ranked_folds):
        blind = (
            tagger
            if spare
            else tagger_from([fold_of_each != fold for fold_of_each in folds], only_tagged[:1])
        )
        for course, its_folds in zip(courses, folds, strict=True):
            asked = random.permutation(np.flatnonzero(its_folds == fold))
            asked = asked[: ceil(len(its_folds) * MOST_RANKED / (listings * ranked_folds))]
            if len(asked) and (its_folds != fold).any() and len(course.nodes):
                evidence = course.part(np.flatnonzero(its_folds != fold)).evidence()
                marked += _examine(evidence, blind, course.part(asked), random)
    return tagger, fit_ranker(marked, seed)


def _examine(
    evidence: Evidence, tagger: Tagger, asked: Course, random: np.random.Generator
) -> Iterator[Marked]:
    """Answer whole titles, and a few cut down to the length of a query."""
    reader = Reader(asked.lexicon, asked.nodes, asked.word_lists)
    shortened = np.flatnonzero(random.random(len(asked.readings)) < SHORTENED)
    readings = asked.readings + [reader.read(_shorten(asked.readings[at].tokens, random)) for at in shortened]
    listings = np.append(np.arange(len(asked.readings)), shortened)
    for start in range(0, len(readings), BATCH):
        batch = Batch(readings[start : start + BATCH])
        clues = consult(evidence, tagger, batch, [()] * len(batch))
        whole = np.arange(start, start + len(batch)) < len(asked.readings)
        yield _mark(tabulate(evidence, clues), evidence, asked.sample, listings[start : start + BATCH], whole)


def _shorten(title: Tokens, random: np.random.Generator) -> Tokens:
    words = title.text.split()
    kept = np.sort(random.permutation(min(len(words), 8))[: random.integers(1, 6)])
    return tokenize(" ".join(words[at] for at in kept))


def _mark(table: Table, evidence: Evidence, truth: Sample, listings: Ints, whole: Bools) -> Marked:
    candidates, nodes = table.candidates, evidence.nodes
    listing, (first, slot) = listings[candidates.text], candidates.slots
    right = (cells(truth.nodes, listing, candidates.node) > 0) & candidates.is_node
    for at in np.flatnonzero(~candidates.is_node):
        had = [(nodes.aspects[node], nodes.keys[node]) for node in row(truth.nodes, listing[at])[0]]
        had += [(aspect, key(spelling)) for aspect, spelling in truth.rare[listing[at]]]
        label = candidates.new_labels[candidates.value[at] - len(nodes)]
        right[at] = (candidates.aspect[at], key(label)) in had
    given = cells(truth.aspects, listing[first], candidates.aspect[first]) > 0
    scored = whole[candidates.text[first]] & ~evidence.is_item[candidates.aspect[first]]
    wanted = (truth.nodes[listings[whole]] @ ~evidence.is_item[nodes.aspects]).sum()
    wanted += sum(not evidence.is_item[aspect] for at in listings[whole] for aspect, _ in truth.rare[at])
    checks = listing[first] % 10 == 0
    return Marked(
        value_problem(table), right, slot_problem(table), given, slot, checks, scored, float(wanted)
    )
