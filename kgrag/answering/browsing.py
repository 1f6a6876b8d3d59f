"""Pages for looking through a graph: its categories, their aspects, and their values."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from heapq import nlargest

import numpy as np

from kgrag.answering.catalogue import Catalogue
from kgrag.answering.category import Category
from kgrag.answers import Record
from kgrag.arrays import row
from kgrag.errors import InputError
from kgrag.graph.store import select
from kgrag.ontology.iris import iri

MOST_ENTRIES = 300
NEIGHBOURS = 16
SIMILAR = 8
LISTINGS = 8


@dataclass(frozen=True, kw_only=True)
class Entry(Record):
    """A category, an aspect or a value."""

    iri: str
    label: str
    listings: int
    aspect: str | None = None
    weight: float | None = None
    """Of a neighbour, its share of this value's listings. Of a similar value, the cosine."""


@dataclass(frozen=True, kw_only=True)
class Page(Record):
    trail: list[Entry]
    """From the category down to what the page is about. Empty for the whole graph."""
    entries: list[Entry] = field(default_factory=list)
    """What is directly below it, the commonest first."""
    total: int = 0
    """How many such entries there are, shown or not."""
    spellings: list[str] = field(default_factory=list)
    neighbours: list[Entry] = field(default_factory=list)
    similar: list[Entry] = field(default_factory=list)
    titles: list[str] = field(default_factory=list)


def browse(catalogue: Catalogue, wanted: str | None, containing: str) -> Page:
    """The page of an IRI, or of the whole graph. `containing` narrows the entries by their labels."""
    manifest, base = catalogue.manifest, catalogue.manifest.settings.base_iri
    categories = [
        Entry(iri=iri(base, c.key), label=c.label, listings=c.listings) for c in manifest.categories
    ]
    if not wanted:
        return _listed([], categories, containing)
    for number, entry in enumerate(categories):
        is_within = f"{wanted}/".startswith(f"{entry.iri}/")
        if is_within and (
            page := _Browser(catalogue, catalogue[number], base).page(entry, wanted, containing)
        ):
            return page
    raise InputError(f"The graph has no category, aspect or value <{wanted}>.")


def _listed(trail: list[Entry], entries: Iterable[Entry], containing: str) -> Page:
    matching = [entry for entry in entries if containing.casefold() in entry.label.casefold()]
    shown = nlargest(MOST_ENTRIES, matching, key=lambda entry: entry.listings)
    return Page(trail=trail, entries=shown, total=len(matching))


class _Browser:
    def __init__(self, catalogue: Catalogue, category: Category, base: str) -> None:
        self._catalogue, self._category, self._nodes, self._base = catalogue, category, category.nodes, base

    def page(self, category: Entry, wanted: str, containing: str) -> Page | None:
        aspects = [self._aspect(at) for at in range(len(self._nodes.aspect_keys))]
        if wanted == category.iri:
            return _listed([category], aspects, containing)
        for at, aspect in enumerate(aspects):
            if wanted == aspect.iri:
                return _listed([category, aspect], map(self._value, self._nodes.values_of(at)), containing)
        node = self._category.node_iris.get(wanted)
        if node is None:
            return None
        return self._value_page([category, aspects[self._nodes.aspects[node]], self._value(node)], node)

    def _value_page(self, trail: list[Entry], node: int) -> Page:
        category = self._category
        edges = select(self._catalogue.store, "neighbours", trail[0].iri, node=trail[-1].iri)
        weights = {
            category.node_iris[edge["neighbour"].value]: float(edge["outgoing"].value) for edge in edges
        }
        strongest = nlargest(NEIGHBOURS, sorted(weights), key=weights.__getitem__)
        holders = row(category.evidence.holders.listings, node)[0]
        spread = holders[np.linspace(0, len(holders), min(len(holders), 3 * LISTINGS), False, dtype=int)]
        return Page(
            trail=trail,
            spellings=self._nodes.alt_labels[node],
            neighbours=[self._value(other, weights[other]) for other in strongest],
            similar=[self._value(*pair) for pair in category.vectors.similar(self._nodes, node, SIMILAR)],
            titles=list(dict.fromkeys(category.evidence.sample.titles[at] for at in spread))[:LISTINGS],
        )

    def _aspect(self, at: int) -> Entry:
        nodes = self._nodes
        address = iri(self._base, nodes.category_key, nodes.aspect_keys[at])
        return Entry(iri=address, label=nodes.aspect_labels[at], listings=int(nodes.aspect_counts[at]))

    def _value(self, node: int, weight: float | None = None) -> Entry:
        nodes = self._nodes
        return Entry(
            iri=nodes.iri(self._base, node),
            label=nodes.labels[node],
            listings=int(nodes.counts[node]),
            aspect=nodes.aspect_label(node),
            weight=weight,
        )
