"""Fits the ranker's trees to answers that have been marked."""

from dataclasses import dataclass, replace
from math import ceil
from typing import NamedTuple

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
    "bin_construct_sample_cnt": 50_000,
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


class _Rows(NamedTuple):
    problem: Problem
    truth: Bools
    used: Bools
    checks: Bools


def fit_ranker(marked: list[Marked], seed: int) -> Ranker:
    if not any(len(part.right) for part in marked):
        return Ranker()
    values = [_Rows(m.values, m.right, m.given[m.slot_of_value], m.checks[m.slot_of_value]) for m in marked]
    slots = [_Rows(m.slots, m.given, np.ones_like(m.given), m.checks) for m in marked]
    ranker = Ranker(_boost(values, seed), _boost(slots, seed))
    return replace(ranker, threshold=_best_threshold(ranker, marked[:: ceil(len(marked) / PARTS_SCORED)]))


def _boost(parts: list[_Rows], seed: int) -> str:
    """Trees that correct the rule."""

    def dataset(checks: bool) -> tuple[lightgbm.Dataset, Bools]:
        chosen = [(part, part.used & (part.checks == checks)) for part in parts]
        features = [part.problem.features[rows] for part, rows in chosen]  # joined, they would be held twice
        truth = np.concatenate([part.truth[rows] for part, rows in chosen])
        rule = np.concatenate([part.problem.rule[rows] for part, rows in chosen])
        return lightgbm.Dataset(features, truth.astype(np.float32), init_score=rule), truth

    (taught, truth), (checked, checked_truth) = dataset(checks=False), dataset(checks=True)
    if not len(checked_truth) or len(np.unique(truth)) < 2:
        return ""
    booster = lightgbm.train(
        {**_TREES, "seed": seed},
        taught,
        ROUNDS,
        valid_sets=[checked],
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
