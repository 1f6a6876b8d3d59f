"""Query reformulation: replaces a value of the query with a similar one that is in stock."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from kgrag.answers import NOTHING_KNOWN, Rewrite, Rewrites, Substitution
from kgrag.arrays import Bools, Floats, top
from kgrag.embedding.vectors import Vectors
from kgrag.graph.model import Stock
from kgrag.linking.reading import Reading
from kgrag.ranking.evidence import Evidence
from kgrag.tasks.slots import Slot, SlotFinder
from kgrag.tasks.subject import Subject
from kgrag.tasks.switches import Switches

LIKENESS = 2.0
"""How much a cosine counts beside the log of the stock."""
BEAM = 30


@dataclass(frozen=True)
class _Option:
    nodes: tuple[int, ...]
    listings: Bools
    score: float


class Rewriter:
    """Answers for one category."""

    def __init__(
        self, evidence: Evidence, finder: SlotFinder, stock: Stock, vectors: Vectors, switches: Switches
    ) -> None:
        self._nodes, self._finder, self._stock = evidence.nodes, finder, stock
        self._vectors, self._switches = vectors, switches

    def rewrite(self, subject: Subject, count: int) -> Rewrites:
        nodes, query = self._nodes, subject.request.text
        aspects = list(dict.fromkeys(nodes.require_aspect(name) for name in subject.request.aspects))
        slots = self._finder.slots(subject.reading, subject.known_nodes, aspects)
        if not slots:
            return Rewrites(input=query, category=nodes.category, note=self._no_slot(subject, aspects))
        stock = (
            0
            if any(slot.node is None for slot in slots)
            else self.stock_of([*_nodes_of(slots), *subject.known_nodes])
        )
        if missing := [aspect for aspect in aspects if all(slot.aspect != aspect for slot in slots)]:
            return Rewrites(
                input=query, category=nodes.category, stock=stock, note=self._no_slot(subject, missing)
            )

        details: list[Rewrite] = []
        for replaced in self._choices(slots, aspects):
            kept = [slot for slot in slots if slot not in replaced]
            fixed = [
                node for node in subject.known_nodes if all(nodes.aspects[node] != s.aspect for s in replaced)
            ]
            options = self._options(replaced, [*_nodes_of(kept), *fixed], count)
            details += [
                self._worded(subject.reading, replaced, option) for option in options[: count - len(details)]
            ]
            if details:
                break
        note = (
            None
            if details
            else "No other value has stock with the rest of the query. Try replacing more aspects."
        )
        return Rewrites(
            input=query,
            category=nodes.category,
            rewrites=[d.query for d in details],
            details=details,
            stock=stock,
            note=note,
        )

    def stock_of(self, nodes: Sequence[int]) -> int:
        return int(self._stock.having(nodes).sum())

    def _no_slot(self, subject: Subject, aspects: list[int]) -> str:
        if not self._finder.recognises(subject.reading):
            return NOTHING_KNOWN
        return (
            f"The query names no {self._nodes.aspect_labels[aspects[0]] if aspects else 'value'} to replace."
        )

    def _choices(self, slots: list[Slot], aspects: list[int]) -> Iterator[list[Slot]]:
        """Which slots to replace: those named, or else as few as will do, starting with the likeliest."""
        if aspects:
            yield [next(slot for slot in slots if slot.aspect == aspect) for aspect in aspects]
            return
        absent = [slot for slot in slots if slot.node is None]
        present = sorted((slot for slot in slots if slot.node is not None), key=self._finder.reluctance)[:6]
        for size in range(not absent, min(len(present), 3) + 1):
            yield from ([*absent, *more] for more in combinations(present, size))

    def _options(self, replaced: list[Slot], kept: list[int], count: int) -> list[_Option]:
        """A beam search, one slot at a time, among the listings that have everything so far."""
        options = [_Option((), self._stock.having(kept), 0.0)]
        width = count if len(replaced) == 1 else max(count, BEAM)
        for slot in replaced:
            values = self._nodes.values_of(slot.aspect)
            holdings = self._stock.listings[values.start : values.stop]
            grown = []
            for option in options:
                stock = holdings @ option.listings.astype(np.float32)
                chances = self._chances(slot, values, stock, [*kept, *option.nodes])
                grown += [
                    (option.score + np.log(chances[at]), option, values[at]) for at in top(chances, width)
                ]
            grown.sort(key=lambda entry: -entry[0])
            options = [
                _Option((*o.nodes, node), o.listings & self._stock.having([node]), s)
                for s, o, node in grown[:width]
            ]
        return options

    def _chances(self, slot: Slot, values: range, stock: Floats, taken: list[int]) -> Floats:
        """How likely a shopper is to take each value instead: by stock, by similarity, and by the log."""
        for node in (slot.node, *taken):
            if node is not None and node in values:
                stock[node - values.start] = 0
        appeal = (
            stock
            if slot.node is None
            else stock * np.exp(LIKENESS * self._vectors.cosines(slot.node, values))
        )
        return np.asarray(
            self._switches.adjust(appeal / (appeal.sum() + 1e-9), slot.key, values) * (stock > 0)
        )

    def _worded(self, reading: Reading, replaced: list[Slot], option: _Option) -> Rewrite:
        query, substitutions = reading.tokens.text, list[Substitution]()
        for slot, node in sorted(zip(replaced, option.nodes, strict=True), key=lambda pair: -pair[0].start):
            start, stop = reading.tokens.span(slot.start, slot.stop)
            label = self._nodes.labels[node]
            substitutions.insert(
                0, Substitution(aspect=self._nodes.aspect_label(node), old=query[start:stop], new=label)
            )
            query = query[:start] + label + query[stop:]
        return Rewrite(
            query=query,
            stock=int(option.listings.sum()),
            score=round(float(np.exp(option.score)), 6),
            substitutions=substitutions,
        )


def _nodes_of(slots: list[Slot]) -> list[int]:
    return [slot.node for slot in slots if slot.node is not None]
