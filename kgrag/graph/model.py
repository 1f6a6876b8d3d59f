"""One category's graph as arrays. A node is a position in them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kgrag.arrays import Bools, Floats, Ints, Sparse, row
from kgrag.errors import unknown_name
from kgrag.ontology.iris import iri
from kgrag.text.keys import key


@dataclass(frozen=True)
class Nodes:
    """A category's aspects and values, sorted by key, so that an aspect's values lie together."""

    category: str
    category_key: str
    listings: int
    aspect_keys: list[str]
    aspect_labels: list[str]
    aspect_counts: Ints
    """Listings that give the aspect."""
    aspect_multi_counts: Ints
    """Listings that give it more than one value."""
    keys: list[str]
    labels: list[str]
    alt_labels: list[list[str]]
    aspects: Ints
    counts: Ints

    def __len__(self) -> int:
        return len(self.keys)

    def aspect_label(self, node: int) -> str:
        return self.aspect_labels[int(self.aspects[node])]

    def values_of(self, aspect: int) -> range:
        """The nodes of one aspect."""
        return range(*np.searchsorted(self.aspects, [aspect, aspect + 1]))

    def find_aspect(self, name: str) -> int | None:
        """The aspect with this name, however it is spelled."""
        return self.aspect_numbers.get(key(name))

    def require_aspect(self, name: str) -> int:
        """Like `find_aspect`, but an unknown name is an error that lists the commonest aspects."""
        aspect = self.find_aspect(name)
        if aspect is None:
            commonest = np.argsort(-self.aspect_counts, kind="stable")
            raise unknown_name(self.category, "aspect", name, (self.aspect_labels[at] for at in commonest))
        return aspect

    def find(self, aspect: int, value: str) -> int | None:
        """The node for a value, however it is spelled."""
        return self._node_by_key.get((aspect, key(value)))

    def among(self, aspect_keys: frozenset[str]) -> Bools:
        """For each aspect, whether it is one of these."""
        return np.array([aspect in aspect_keys for aspect in self.aspect_keys], dtype=bool)

    def iri(self, base: str, node: int) -> str:
        return iri(base, self.category_key, self.aspect_keys[int(self.aspects[node])], self.keys[node])

    @cached_property
    def multi_share(self) -> Floats:
        """For each aspect, the share of its listings that give several values."""
        return self.aspect_multi_counts / np.maximum(self.aspect_counts, 1)

    @cached_property
    def single_valued(self) -> Bools:
        """For each aspect, whether an item takes just one value. A few careless listings do not count."""
        return self.multi_share < 0.1

    @cached_property
    def aspect_numbers(self) -> dict[str, int]:
        """The aspect that has each key."""
        return {aspect: at for at, aspect in enumerate(self.aspect_keys)}

    @cached_property
    def _node_by_key(self) -> dict[tuple[int, str], int]:
        return {pair: node for node, pair in enumerate(zip(self.aspects.tolist(), self.keys, strict=True))}


@dataclass(frozen=True)
class Edges:
    """The pairs of nodes that share listings."""

    counts: Sparse
    """Node by node, and symmetric: the listings that have both."""
    pruned: bool = False


@dataclass(frozen=True)
class Stock:
    """Which listings have which values."""

    listings: Sparse
    """Node by listing."""

    def having(self, nodes: Iterable[int]) -> Bools:
        """For each listing, whether it has all of these nodes."""
        wanted = set(nodes)
        held = np.zeros(self.listings.shape[1], np.int16)
        for node in wanted:
            held[row(self.listings, node)[0]] += 1
        return np.asarray(held == len(wanted))


@dataclass(frozen=True)
class Sample:
    """The listings to learn from: all of a category, or a random part of a large one."""

    titles: list[str]
    nodes: Sparse
    """Listing by node."""
    aspects: Sparse
    """Listing by aspect: those that it gives."""
    rare: list[list[tuple[int, str]]]
    """Each listing's values that are too rare to be nodes, as aspect and spelling."""

    def __len__(self) -> int:
        return len(self.titles)

    def subset(self, listings: Ints) -> "Sample":
        titles, rare = [self.titles[at] for at in listings], [self.rare[at] for at in listings]
        return Sample(titles, self.nodes[listings], self.aspects[listings], rare)
