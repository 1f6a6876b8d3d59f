"""Looks closer at the graph's own answers: by aspect, by confidence, and where they are worst."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from kgrag.answers import Extraction, Failure
from kgrag.datasets.cases import Case
from kgrag.evaluation.metrics import (
    Aspects,
    Pair,
    extraction_scores,
    is_recalled,
    jaccard,
    loosely,
    scored_pairs,
)
from kgrag.evaluation.results import AspectResult, Bin, Mistake, Point

MOST_ASPECTS = 15
MOST_MISTAKES = 15


def by_aspect(
    cases: Sequence[Case], found: Sequence[Aspects | None], rivals: Mapping[str, Sequence[Aspects | None]]
) -> list[AspectResult]:
    """The aspects that most listings give, with each rival's F1 on them."""
    names = {loosely(name): name for case in reversed(cases) for name in case.expected}
    expected, own = ([scored_pairs(x or {}) for x in side] for side in ([c.expected for c in cases], found))
    others = {system: [scored_pairs(x or {}) for x in side] for system, side in rivals.items()}
    listings = Counter(name for pairs in expected for name in sorted({name for name, _ in pairs}))
    results = []
    for name, _ in listings.most_common(MOST_ASPECTS):
        truth = _only(name, expected)
        scores = extraction_scores(truth, _only(name, own))
        scores |= {
            f"F1: {system}": extraction_scores(truth, _only(name, side))["F1"]
            for system, side in others.items()
        }
        results.append(AspectResult(aspect=names[name], values=sum(map(len, truth)), scores=scores))
    return results


def _only(aspect: str, listings: list[set[Pair]]) -> list[set[Pair]]:
    return [{pair for pair in pairs if pair[0] == aspect} for pairs in listings]


def by_confidence(
    cases: Sequence[Case], answers: Sequence[Extraction | Failure]
) -> tuple[list[Point], list[Bin]]:
    """The precision-recall curve and the calibration, of the facts whose aspect the listing gives."""
    judged, wanted = [], 0
    for case, answer in zip(cases, answers, strict=True):
        truth = scored_pairs(case.expected)
        given, wanted = {name for name, _ in truth}, wanted + len(truth)
        facts = sorted(
            answer.facts if isinstance(answer, Extraction) else [], key=lambda fact: fact.confidence
        )
        surest = {
            pair: fact.confidence for fact in facts for pair in scored_pairs({fact.aspect: [fact.value]})
        }
        judged += [(confidence, pair in truth) for pair, confidence in surest.items() if pair[0] in given]
    confidence, right = np.array(judged, np.float64).reshape(-1, 2).T
    curve = [
        Point(
            confidence=least,
            precision=_percent(right[kept].mean()),
            recall=_percent(right[kept].sum() / wanted),
        )
        for least in (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99)
        if (kept := confidence >= least).any()
    ]
    tenth = np.minimum(confidence * 10, 9).astype(int)
    bins = [
        Bin(
            confidence=_percent(confidence[members].mean()),
            right=_percent(right[members].mean()),
            facts=int(members.sum()),
        )
        for members in (tenth == at for at in np.unique(tenth))
    ]
    return curve, bins


def worst_mistakes(task: str, cases: Sequence[Case], answers: Sequence[Any]) -> list[Mistake]:
    blame = {"extract": _wrong_facts, "title": _wrong_title, "rewrite": _missed_target}[task]
    found = [
        blame(case, answer)
        for case, answer in zip(cases, answers, strict=True)
        if not isinstance(answer, Failure)
    ]
    worst_first = sorted((entry for entry in found if entry[0] > 0), key=lambda entry: -entry[0])
    return list(dict.fromkeys(mistake for _, mistake in worst_first))[:MOST_MISTAKES]


def _wrong_facts(case: Case, answer: Any) -> tuple[float, Mistake]:
    """A sure fact that the seller contradicts is the worst."""
    truth = scored_pairs(case.expected)
    given = {loosely(name): values for name, values in case.expected.items()}
    filled = {name for name, _ in truth}
    wrong = [
        f
        for f in answer.facts
        if loosely(f.aspect) in filled and not scored_pairs({f.aspect: [f.value]}) <= truth
    ]
    expected = "; ".join(
        dict.fromkeys(f"{f.aspect}: {', '.join(given[loosely(f.aspect)])[:120]}" for f in wrong)
    )
    said = "; ".join(f"{fact.aspect}: {fact.value} ({fact.confidence:.0%})" for fact in wrong)
    return sum(fact.confidence**4 for fact in wrong), Mistake(
        input=answer.input, expected=expected, given=said
    )


def _wrong_title(case: Case, answer: Any) -> tuple[float, Mistake]:
    return 1 - jaccard(case.expected, answer.title), Mistake(
        input=answer.input, expected=case.expected, given=answer.title
    )


def _missed_target(case: Case, answer: Any) -> tuple[float, Mistake]:
    mistake = Mistake(input=answer.input, expected=case.expected, given="; ".join(answer.rewrites))
    return not is_recalled(case.expected, answer.rewrites), mistake


def _percent(share: float) -> float:
    return round(100 * float(share), 2)
