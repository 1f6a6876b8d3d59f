"""What shoppers changed when they searched again, learnt from a search log."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from kgrag.arrays import Floats

TRUST_IN_STOCK = 10
TRUST_IN_ALL_SWITCHES = 10
"""Each is worth this many switches from the value at hand."""


@dataclass(frozen=True)
class Switches:
    """Rows of the old value's key, the new node, and how often."""

    rows: list[tuple[str, int, int]] = field(default_factory=list)

    def adjust(self, prior: Floats, old: str, values: range) -> Floats:
        """The chance of each of an aspect's values: `prior` without a log, and the log's as that grows."""
        keys, nodes, counts = self._columns
        is_of_aspect = (nodes >= values.start) & (nodes < values.stop)
        for chosen, trust in (
            (is_of_aspect, TRUST_IN_STOCK),
            (is_of_aspect & (keys == old), TRUST_IN_ALL_SWITCHES),
        ):
            seen = np.bincount(nodes[chosen] - values.start, counts[chosen], len(values))
            prior = (seen + trust * prior) / (seen.sum() + trust)
        return prior

    @cached_property
    def _columns(self) -> tuple[Floats, ...]:
        return tuple(
            np.array([row[at] for row in self.rows], kind) for at, kind in enumerate((object, np.intp, float))
        )


@dataclass(frozen=True)
class SwitchBook:
    """The switches of every category, each after its category's key."""

    rows: list[tuple[str, str, int, int]]

    def of(self, category_key: str) -> Switches:
        return Switches([(old, new, count) for key, old, new, count in self.rows if key == category_key])
