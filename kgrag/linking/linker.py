"""Decides which node, if any, each match in a text names."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kgrag.arrays import Bools, Floats, highest, row
from kgrag.graph.model import Edges, Nodes
from kgrag.linking.lexicon import Lexicon
from kgrag.linking.mentions import Place, Reliability, find_mentions
from kgrag.linking.reading import Batch, Reading

CREDIBLE = 0.3
ENOUGH_SIGHTINGS = 5
FAINT = 0.02
"""A sense is ignored when it is right this much less often than the best sense of its form."""


@dataclass(frozen=True)
class Link:
    """The words from `start` up to `stop` name this node."""

    node: int
    start: int
    stop: int


@dataclass(frozen=True)
class _Match:
    start: int
    stop: int
    rates: dict[int, float]


class Linker:
    """Links the readings of one category."""

    def __init__(self, nodes: Nodes, edges: Edges, lexicon: Lexicon, reliability: Reliability) -> None:
        self._nodes, self._edges, self._lexicon, self._reliability = nodes, edges, lexicon, reliability
        self._every_node = np.ones(len(nodes), bool)
        self._counts, self._shares = nodes.counts.tolist(), (nodes.counts / nodes.listings).tolist()

    def link(self, reading: Reading, known: Sequence[int] = (), prefer: Sequence[int] = ()) -> list[Link]:
        """Links that do not overlap, from left to right.

        An ambiguous match takes the node that goes best with the other links and the `known` nodes.
        Where it can be a value of an aspect in `prefer`, it is.
        """
        return self._resolve(self._credible([reading], prefer)[0], known)

    def link_all(self, readings: Sequence[Reading]) -> list[list[Link]]:
        return [self._resolve(matches, ()) for matches in self._credible(readings, ())]

    def _resolve(self, matches: list[_Match], known: Sequence[int]) -> list[Link]:
        matches = _without_overlaps(matches)
        chosen = [max(match.rates, key=match.rates.__getitem__) for match in matches]
        for at, match in enumerate(matches):
            if len(match.rates) > 1:
                others = [*known, *chosen[:at], *chosen[at + 1 :]]
                fits = {node: rate * self._fit(node, others) for node, rate in match.rates.items()}
                chosen[at] = max(fits, key=fits.__getitem__)
        return [Link(node, match.start, match.stop) for node, match in zip(chosen, matches, strict=True)]

    def _credible(self, readings: Sequence[Reading], prefer: Sequence[int]) -> list[list[_Match]]:
        """Each reading's matches that are often enough what they seem."""
        batch = Batch(readings)
        mentions = find_mentions(batch, self._lexicon, self._every_node)
        rate, precision = self._reliability.rate(mentions), self._reliability.precision(mentions)
        # Few sellers give a colour, yet when they do, "Black" in the title was right.
        proven = self._reliability.right[mentions.sense, mentions.place] >= ENOUGH_SIGHTINGS
        preferred = np.isin(self._nodes.aspects[mentions.node], prefer) & (mentions.place == Place.ALONE)
        is_first = (np.diff(mentions.start, prepend=-1) != 0) | (np.diff(mentions.stop, prepend=-1) != 0)
        match = np.cumsum(is_first)

        def best_of_match(values: Floats | Bools) -> Floats:
            return np.asarray(highest(match, values, len(match) + 1)[match])

        belief = np.maximum(np.bincount(match, rate)[match], best_of_match(precision * proven))
        # A compatibility phrase links only where the shop has an aspect for what an item fits.
        kept = (belief >= CREDIBLE) & ((mentions.place != Place.FOREIGN) | (rate >= CREDIBLE))
        kept &= np.where(best_of_match(preferred) > 0, preferred, rate >= FAINT * best_of_match(rate))

        offset = batch.offsets[mentions.text]
        rows = np.column_stack(
            [mentions.text, mentions.start - offset, mentions.stop - offset, mentions.node]
        )
        matches: list[list[_Match]] = [[] for _ in readings]
        for (text, start, stop, node), own_rate in zip(rows[kept].tolist(), rate[kept].tolist(), strict=True):
            if not matches[text] or (matches[text][-1].start, matches[text][-1].stop) != (start, stop):
                matches[text].append(_Match(start, stop, {}))
            matches[text][-1].rates[node] = own_rate
        return matches

    def _fit(self, node: int, others: list[int]) -> float:
        """How likely a listing with this node is to have the others."""
        neighbours, counts = row(self._edges.counts, node)
        fit = 1.0
        for other, at in zip(others, neighbours.searchsorted(others).tolist(), strict=True):
            together = counts[at] if at < len(neighbours) and neighbours[at] == other else 0
            fit *= (together + 0.1 * self._shares[other]) / (self._counts[node] + 0.1)
        return fit


def _without_overlaps(matches: list[_Match]) -> list[_Match]:
    """Of matches that overlap, the one that explains most: the longest, unless it is seldom right."""
    taken: set[int] = set()
    kept = []
    for match in sorted(matches, key=lambda match: (match.start - match.stop) * sum(match.rates.values())):
        if taken.isdisjoint(range(match.start, match.stop)):
            taken.update(range(match.start, match.stop))
            kept.append(match)
    return sorted(kept, key=lambda match: match.start)
