"""One category's graph as arrays. A node is a position in them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from kgrag.arrays import Bools, Floats, Ints, Sparse, row
from kgrag.errors import unknown_name
from kgrag.graph.rules import Rules
from kgrag.ontology.edits import Edits
from kgrag.ontology.iris import iri, name_key
from kgrag.ontology.statements import Name
from kgrag.text.phrases import Phrases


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
    curation: list[Any]
    """The category's edits, as JSON."""
    left_out: list[tuple[str, str]]
    """The aspect's key and the spelling of each value that listings have and the curation does not admit."""
    counts_with_narrower: list[tuple[int, int]] = field(default_factory=list)
    """Each node that others are a kind of, and the listings that have it or one of them."""

    def __len__(self) -> int:
        return len(self.keys)

    def aspect_label(self, node: int) -> str:
        return self.aspect_labels[int(self.aspects[node])]

    def values_of(self, aspect: int) -> range:
        """The nodes of one aspect."""
        return range(*np.searchsorted(self.aspects, [aspect, aspect + 1]))

    def find_aspect(self, name: str) -> int | None:
        """The aspect with this name, however it is spelled and whatever it was merged into."""
        return self.aspect_numbers.get(self.edits.resolve((self.category_key, name_key(name)))[-1])

    def require_aspect(self, name: str) -> int:
        """Like `find_aspect`, but an unknown name is an error that lists the commonest aspects."""
        aspect = self.find_aspect(name)
        if aspect is None:
            commonest = np.argsort(-self.aspect_counts, kind="stable")
            raise unknown_name(self.category, "aspect", name, (self.aspect_labels[at] for at in commonest))
        return aspect

    def find(self, aspect: int, value: str) -> int | None:
        """The node for a value, however it is spelled."""
        return self.numbers.get(self.edits.resolve((*self.aspect_names[aspect], name_key(value))))

    def admits(self, aspect: str, value: str) -> bool:
        """Whether the curation lets an answer have this value, be it new or not."""
        return self.edits.admits(self.name_of(aspect, value))

    def name_of(self, aspect: str, value: str) -> Name:
        return self.edits.resolve((self.category_key, name_key(aspect), name_key(value)))

    def among(self, aspect_keys: frozenset[str]) -> Bools:
        """For each aspect, whether it is one of these."""
        keys = {self.edits.resolve((self.category_key, aspect))[-1] for aspect in aspect_keys}
        return np.array([aspect in keys for aspect in self.aspect_keys], dtype=bool)

    def name(self, node: int) -> Name:
        return self.category_key, self.aspect_keys[int(self.aspects[node])], self.keys[node]

    def iri(self, base: str, node: int) -> str:
        return iri(base, *self.name(node))

    @cached_property
    def multi_share(self) -> Floats:
        """For each aspect, the share of its listings that give several values."""
        return self.aspect_multi_counts / np.maximum(self.aspect_counts, 1)

    @cached_property
    def single_valued(self) -> Bools:
        """For each aspect, whether an item takes just one value. A few careless listings do not count."""
        is_set_so, is_set_otherwise = (
            self.rules.flagged("kg:singleValued", setting) for setting in (True, False)
        )
        return ((self.multi_share < 0.1) | is_set_so) & ~is_set_otherwise

    @cached_property
    def aspect_numbers(self) -> dict[str, int]:
        """The aspect that has each key."""
        return {aspect: at for at, aspect in enumerate(self.aspect_keys)}

    @cached_property
    def aspect_names(self) -> list[Name]:
        return [(self.category_key, aspect) for aspect in self.aspect_keys]

    @cached_property
    def numbers(self) -> dict[Name, int]:
        """The node that has each name, in order."""
        pairs = zip(self.aspects.tolist(), self.keys, strict=True)
        return {(self.category_key, self.aspect_keys[at], key): node for node, (at, key) in enumerate(pairs)}

    @cached_property
    def unwanted(self) -> dict[int, Phrases]:
        """What `left_out` has for each aspect."""
        spellings = defaultdict(list)
        for aspect, spelling in self.left_out:
            spellings[aspect].append(spelling)
        return {
            self.aspect_numbers.get(aspect, -1): Phrases(phrases) for aspect, phrases in spellings.items()
        }

    @cached_property
    def edits(self) -> Edits:
        return Edits.from_json(self.curation)

    @cached_property
    def rules(self) -> Rules:
        return Rules(self.edits, self.aspect_names, self.numbers if self.edits.statements else {})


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
