"""Turns a table of measures into two chances: that a value is right, and that its aspect is given.

Each starts from a plain rule, which boosted trees correct. A category with too few listings to grow
trees on keeps the rule.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from kgrag.arrays import Bools, Floats, Ints, highest
from kgrag.ranking.features import Table

if TYPE_CHECKING:
    from lightgbm import Booster

DEFAULT_THRESHOLD = 0.5
STAGES = (0, 25, 10_000)
HOPELESS = -4.0
"""In log-odds."""


@dataclass(frozen=True)
class Problem:
    """Rows of measures, and the rule's log-odds for each."""

    features: Floats
    rule: Floats


@dataclass(frozen=True)
class Ranker:
    """LightGBM models as text. An empty one adds nothing to its rule."""

    value_trees: str = ""
    slot_trees: str = ""
    threshold: float = DEFAULT_THRESHOLD
    """The chance from which on a value belongs in a listing: the one with the best F1 in training."""

    def given(self, table: Table) -> Floats:
        """For each slot, the chance that its aspect is given."""
        return _predict(self._boosters[1], slot_problem(table))

    def right(self, table: Table, wanted: Bools) -> Floats:
        """For each candidate that is wanted, the chance that it is right if its aspect is given."""
        problem, chances = value_problem(table), np.zeros(len(wanted))
        chances[wanted] = _predict(self._boosters[0], Problem(problem.features[wanted], problem.rule[wanted]))
        return chances

    def chances(self, values: Problem, slots: Problem, slot_of_value: Ints) -> Floats:
        """For each value, the chance that a listing has it."""
        return _predict(self._boosters[0], values) * _predict(self._boosters[1], slots)[slot_of_value]

    @cached_property
    def _boosters(self) -> list["Booster | None"]:
        from lightgbm import Booster

        return [Booster(model_str=trees) if trees else None for trees in (self.value_trees, self.slot_trees)]


def value_problem(table: Table) -> Problem:
    by_value, (first, slot) = table.by_value, table.candidates.slots
    stated = np.maximum(by_value["precision"], 0.9 * np.maximum(by_value["tagged"], by_value["by_rule"]))
    rival = highest(slot, stated, len(first))[slot]
    voted = by_value["agreeing"] * by_value["voters"] / (by_value["voters"] + 1)
    inferred = np.maximum(by_value["anchor_best"], voted * np.sqrt(by_value["closest"]))
    rule = 1 - (1 - stated) * (1 - inferred * (1 - rival * (stated < rival)))
    columns = [*by_value.values(), *(column[slot] for column in table.by_slot.values()), rule]
    return Problem(np.array(columns, np.float32).T, _log_odds(rule))


def slot_problem(table: Table) -> Problem:
    by_slot = table.by_slot
    rule = np.maximum(0.7 * by_slot["near_given"] + 0.3 * by_slot["usually_given"], by_slot["top_rate"])
    return Problem(np.array([*by_slot.values(), rule], np.float32).T, _log_odds(rule))


def chance_of(log_odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-log_odds)))


def _predict(booster: "Booster | None", problem: Problem) -> Floats:
    """Most rows are hopeless after the first few trees, and are spared the rest."""
    log_odds = problem.rule.astype(np.float64)
    rows = np.arange(len(log_odds))
    for start, stop in pairwise(STAGES):
        if booster is not None and len(rows) and start < booster.num_trees():
            log_odds[rows] += booster.predict(
                problem.features[rows], start, stop - start, raw_score=True, num_threads=1
            )
            rows = rows[log_odds[rows] > HOPELESS]
    return chance_of(log_odds)


def _log_odds(chance: Floats) -> Floats:
    chance = np.clip(chance, 0.01, 0.98)
    return np.asarray(np.log(chance / (1 - chance)))
