"""Fits the ranker's trees to answers that have been marked."""

from dataclasses import dataclass, replace
from math import ceil

import lightgbm
import numpy as np

from kgrag.arrays import Bools, Ints
from kgrag.ranking.ranker import Problem, Ranker

ROUNDS = 200
PARTS_SCORED = 8
_TREES = {
    "objective": "binary",
    "learning_rate": 0.1,
    "num_leaves": 31,
    "min_data_in_leaf": 40,
    "lambda_l2": 20,
    "feature_fraction": 0.4,
    "max_bin": 63,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
}


@dataclass(frozen=True)
class Marked:
    """A table's rows, with what the listings really had."""

    values: Problem
    right: Bools
    slots: Problem
    given: Bools
    slot_of_value: Ints
    checks: Bools
    """By slot: whether the text is set aside to tell when the trees stop improving."""
    scored: Bools
    """By slot: whether it counts towards the choice of threshold."""
    wanted: float
    """The values that the scored texts have, whether or not they were candidates."""


def fit_ranker(marked: list[Marked], seed: int) -> Ranker:
    if not any(len(part.right) for part in marked):
        return Ranker()
    offsets = np.cumsum([0, *(len(part.given) for part in marked)])
    slot = np.concatenate(
        [part.slot_of_value + offset for part, offset in zip(marked, offsets, strict=False)]
    )
    right, given, checks = (
        np.concatenate([getattr(part, name) for part in marked]) for name in ("right", "given", "checks")
    )
    values, slots = _joined([part.values for part in marked]), _joined([part.slots for part in marked])
    value_trees = _boost(values, right, given[slot], checks[slot], seed)
    ranker = Ranker(value_trees, _boost(slots, given, np.ones_like(given), checks, seed))
    return replace(ranker, threshold=_best_threshold(ranker, marked[:: ceil(len(marked) / PARTS_SCORED)]))


def _joined(problems: list[Problem]) -> Problem:
    return Problem(np.vstack([p.features for p in problems]), np.concatenate([p.rule for p in problems]))


def _boost(problem: Problem, truth: Bools, used: Bools, checks: Bools, seed: int) -> str:
    """Trees that correct the rule."""

    def dataset(rows: Bools) -> lightgbm.Dataset:
        return lightgbm.Dataset(
            problem.features[rows], truth[rows].astype(np.float32), init_score=problem.rule[rows]
        )

    if not (used & checks).any() or len(np.unique(truth[used & ~checks])) < 2:
        return ""
    booster = lightgbm.train(
        {**_TREES, "seed": seed},
        dataset(used & ~checks),
        ROUNDS,
        valid_sets=[dataset(used & checks)],
        callbacks=[lightgbm.early_stopping(15, verbose=False, min_delta=1e-4)],
    )
    return booster.model_to_string()


def _best_threshold(ranker: Ranker, marked: list[Marked]) -> float:
    """With calibrated chances, F1 peaks at a threshold of half itself. In training it is a little high."""
    chance = np.concatenate([ranker.chances(part.values, part.slots, part.slot_of_value) for part in marked])
    scored = np.concatenate([part.scored[part.slot_of_value] for part in marked])
    chance, right = chance[scored], np.concatenate([part.right for part in marked])[scored]
    wanted = sum(part.wanted for part in marked)
    hits = np.cumsum(right[np.argsort(-chance)])
    best_f1 = np.max(2 * hits / (np.arange(1, len(hits) + 1) + wanted), initial=0)
    return max(0.47 * float(best_f1), 0.3)
