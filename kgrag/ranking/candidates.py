"""The values worth ranking for each text: those that it mentions, and those that the evidence suggests."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kgrag.arrays import Bools, Ints, Sparse, expand, locate, ranks, rows_of
from kgrag.ranking.clues import NEIGHBOURS, Clues
from kgrag.ranking.evidence import Evidence
from kgrag.text.keys import key
from kgrag.text.tokens import Tokens

Columns = dict[str, NDArray[Any]]
"""Measures of candidates or of slots, by name."""

# The least that puts a value forward, for an ordinary aspect and for a rare one.
_LEAST_VOTE = (0.02, 0.2)
_LEAST_TERM_VOTE = (0.1, np.inf)
_LEAST_MENTION_RATE = (0.002, 0.03)


@dataclass(frozen=True)
class Votes:
    """One row for each value of each similar listing. `seat` numbers the listing by text and rank."""

    seat: Ints
    text: Ints
    value: Ints


@dataclass(frozen=True)
class Candidates:
    """Pairs of a text and a value, sorted. Values past the last node are new to the graph."""

    text: Ints
    value: Ints
    aspect: Ints
    node_count: int
    new_labels: list[str]
    tag_values: Ints
    """The value that each of the tagger's spans names."""

    def __len__(self) -> int:
        return len(self.text)

    @cached_property
    def is_node(self) -> Bools:
        return self.value < self.node_count

    @cached_property
    def node(self) -> Ints:
        """The value, or any node where it is new. Mask what is looked up with `is_node`."""
        return np.where(self.is_node, self.value, 0)

    @cached_property
    def slots(self) -> tuple[Ints, Ints]:
        """A slot is one aspect of one text. These are each slot's first candidate, and each one's slot."""
        _, first, slot = np.unique(_pair(self.text, self.aspect), return_index=True, return_inverse=True)
        return first, slot

    def find(self, text: Ints, value: Ints) -> tuple[Ints, Bools]:
        """The candidate for each pair, and whether there is one."""
        return locate(self._pairs, _pair(text, value))

    def find_slots(self, text: Ints, aspect: Ints) -> tuple[Ints, Bools]:
        return locate(_pair(self.text, self.aspect)[self.slots[0]], _pair(text, aspect))

    @cached_property
    def _pairs(self) -> Ints:
        return _pair(self.text, self.value)


def votes_of(clues: Clues, held: Sparse) -> Votes:
    """The columns of `held`, which is listing by node or by aspect, that the similar listings have."""
    seats = np.flatnonzero(clues.cosines.ravel() > 0)
    owner, position = expand(held.indptr, clues.neighbours.ravel()[seats])
    return Votes(seats[owner], seats[owner] // NEIGHBOURS, held.indices[position])


def nominate(evidence: Evidence, clues: Clues, votes: Votes, term_votes: Sparse) -> Candidates:
    """Every mention and tagged span, and each aspect's best few by the votes of listings and of terms."""
    nodes, mentions = evidence.nodes, clues.mentions
    weights = clues.cosines**3
    weights /= weights.sum(axis=1, keepdims=True) + 1e-9
    voted, which = np.unique(_pair(votes.text, votes.value), return_inverse=True)
    shares = np.bincount(which, weights.ravel()[votes.seat], len(voted))
    by_listings = _best(evidence, voted, shares, _LEAST_VOTE, most=5)
    predicted = _pair(rows_of(term_votes), term_votes.indices)
    by_terms = _best(evidence, predicted, term_votes.data, _LEAST_TERM_VOTE, most=2)
    least_rate = np.take(_LEAST_MENTION_RATE, evidence.is_rare[nodes.aspects[mentions.node]])
    mentioned = _pair(mentions.text, mentions.node)[evidence.reliability.rate(mentions) >= least_rate]

    tag_values, new_values = _tag_values(evidence, clues)
    pairs = np.unique(np.concatenate([by_listings, by_terms, mentioned, _pair(clues.tags.text, tag_values)]))
    text, value = pairs >> 32, pairs & 0xFFFFFFFF
    aspects = np.append(nodes.aspects, np.array([aspect for aspect, _ in new_values], np.int32))
    return Candidates(text, value, aspects[value], len(nodes), [label for _, label in new_values], tag_values)


def _best(
    evidence: Evidence, pairs: Ints, score: NDArray[Any], least: tuple[float, float], most: int
) -> Ints:
    """Each slot's `most` best pairs, and twice as many where the aspect takes several values."""
    aspect = evidence.nodes.aspects[pairs & 0xFFFFFFFF]
    strong = (score >= np.take(least, evidence.is_rare[aspect])) & ~evidence.is_item[aspect]
    pairs, score, aspect = pairs[strong], score[strong], aspect[strong]
    places = ranks(_pair(pairs >> 32, aspect), score)
    return np.asarray(pairs[places < np.where(evidence.nodes.single_valued[aspect], most, 2 * most)])


def _tag_values(evidence: Evidence, clues: Clues) -> tuple[Ints, list[tuple[int, str]]]:
    """The node that each tagged span names, or else a new value."""
    nodes, mentions, tags, batch = evidence.nodes, clues.mentions, clues.tags, clues.batch
    mentioned = _pair(mentions.start << 8 | mentions.stop - mentions.start, nodes.aspects[mentions.node])
    tagged = _pair(tags.start << 8 | tags.stop - tags.start, tags.aspect)
    surest_first = np.argsort(evidence.reliability.rate(mentions), kind="stable")[::-1]
    order = surest_first[np.argsort(mentioned[surest_first], kind="stable")]
    at, is_mentioned = locate(mentioned[order], tagged)
    values = np.zeros(len(tags.text), np.intp)
    values[is_mentioned] = mentions.node[order[at[is_mentioned]]]
    numbers: dict[tuple[int, int, str], int] = {}
    new_values: list[tuple[int, str]] = []
    columns = np.column_stack([np.arange(len(values)), tags.text, tags.start, tags.stop, tags.aspect])
    for tag, text, start, stop, aspect in columns[~is_mentioned].tolist():
        offset = batch.offsets[text]
        label = _label(batch.readings[text].tokens, start - offset, stop - offset)
        values[tag] = numbers.setdefault((text, aspect, key(label)), len(nodes) + len(new_values))
        if values[tag] == len(nodes) + len(new_values):
            new_values.append((aspect, label))
    return values, new_values


def _label(tokens: Tokens, start: int, stop: int) -> str:
    """A span as it was typed, with the bracket or sign that its last word left behind."""
    label, after = tokens.quote(start, stop), tokens.gap(stop)
    if after.startswith("%") or (after.startswith(")") and label.count("(") > label.count(")")):
        label += after[0]
    return " ".join(label.split())


def _pair(text: Ints, value: Ints) -> Ints:
    """Two numbers as one, which sorts by the first."""
    return text.astype(np.int64) << 32 | value
