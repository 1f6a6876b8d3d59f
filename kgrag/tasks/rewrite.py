"""Query reformulation: replaces a value of the query with a similar one that is in stock."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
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
        nodes, known = self._nodes, subject.known_nodes
        aspects = list(dict.fromkeys(nodes.require_aspect(name) for name in subject.request.aspects))
        slots = self._finder.slots(subject.reading, known, aspects)
        answer = Rewrites(input=subject.request.text, category=nodes.category)
        if not slots and not self._finder.recognises(subject.reading):
            return replace(answer, note=NOTHING_KNOWN)
        if slots and len(_nodes_of(slots)) == len(slots):
            answer = replace(answer, stock=int(self._stock.having([*_nodes_of(slots), *known]).sum()))
        missing = [nodes.aspect_labels[at] for at in aspects if all(slot.aspect != at for slot in slots)]
        if missing or not slots:
            return replace(answer, note=f"The query names no {' or '.join(missing) or 'value'} to replace.")

        for replaced in self._choices(slots, aspects):
            kept = _nodes_of([slot for slot in slots if slot not in replaced])
            kept += [node for node in known if all(nodes.aspects[node] != slot.aspect for slot in replaced)]
            if options := self._options(replaced, kept, count)[:count]:
                details = [self._worded(subject.reading, replaced, option) for option in options]
                return replace(answer, rewrites=[rewrite.query for rewrite in details], details=details)
        return replace(
            answer, note="No other value has stock with the rest of the query. Replace more aspects."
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
        appeal = stock
        if slot.node is not None:
            appeal = stock * np.exp(LIKENESS * self._vectors.cosines(slot.node, values))
        chances = self._switches.adjust(appeal / (appeal.sum() + 1e-9), slot.key, values)
        if rules := self._nodes.rules:
            for node, bonus in self._favoured(slot).items():
                chances[node - values.start] += bonus * (stock[node - values.start] > 0)
            barred = set(rules.never_substitutes(slot.node) if slot.node is not None else ())
            for node in barred.union(*map(rules.excluded, taken)):
                if node in values:
                    chances[node - values.start] = 0
            chances /= max(chances.sum(), 1)
        return np.asarray(chances * (stock > 0))

    def _favoured(self, slot: Slot) -> dict[int, float]:
        """What the curation puts first: named substitutes, then broader values, then their other kinds."""
        if slot.node is None:
            return {}
        rules = self._nodes.rules
        broader = rules.broader(slot.node)
        siblings = (node for parent in broader[:1] for node in rules.narrower(parent))
        return (
            dict.fromkeys(siblings, 1.0)
            | dict.fromkeys(broader, 2.0)
            | dict.fromkeys(rules.substitutes(slot.node), 4.0)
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
            curated=any(
                node in self._favoured(slot) for slot, node in zip(replaced, option.nodes, strict=True)
            )
            or None,
        )


def _nodes_of(slots: list[Slot]) -> list[int]:
    return [slot.node for slot in slots if slot.node is not None]
