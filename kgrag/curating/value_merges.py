"""Finds values of one aspect that are one value under two names."""

import re
from collections.abc import Iterator

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from kgrag.arrays import row
from kgrag.curating.suggestion import Suggestion, quoted, triple
from kgrag.ranking.evidence import Evidence
from kgrag.text.inflection import name_words
from kgrag.text.keys import key
from kgrag.text.tokens import tokenize

SLIP_RARITY = 0.2
"""A slip has at most this share of the listings of the word that was meant."""
SAME_PRODUCTS = 0.5
_EXPLAINED = re.compile(r"([^:.(]{3,40})[:(]\s*(?:\S+\s+){8}")


def value_merges(evidence: Evidence) -> Iterator[Suggestion]:
    nodes = evidence.nodes
    for aspect in range(len(nodes.aspect_keys)):
        yield from _Aspect(evidence, aspect).merges()


class _Aspect:
    def __init__(self, evidence: Evidence, aspect: int) -> None:
        self._evidence, self._nodes, self._aspect = evidence, evidence.nodes, aspect
        self._idle = name_words(self._nodes.aspect_labels[aspect]) | name_words(self._nodes.category)

    def merges(self) -> Iterator[Suggestion]:
        nodes = self._nodes
        by_words: dict[tuple[str, ...], int] = {}
        plain: dict[str, int] = {}
        for node in sorted(nodes.values_of(self._aspect), key=lambda node: -nodes.counts[node]):
            if explained := _EXPLAINED.match(nodes.labels[node]):
                yield self._shortened(node, explained[1].strip())
                continue
            words = self._own_words(node)
            if words in by_words:
                yield self._merge(
                    node, by_words[words], "They differ only in word order, or in words that add nothing."
                )
            elif found := self._misspelt(node, plain):
                yield self._merge(node, *found)
            else:
                by_words |= {words: node} if words else {}
                plain |= {nodes.keys[node]: node} if nodes.keys[node].isalpha() else {}

    def _own_words(self, node: int) -> tuple[str, ...]:
        """Less the aspect's and the category's names, and the brand that the value always comes with."""
        words = [word for word in tokenize(self._nodes.labels[node]).words if word not in self._idle]
        evidence, nodes = self._evidence, self._nodes
        if evidence.is_identity[self._aspect] and len(words) > 1:
            others, counts = row(evidence.statistics.together, node)
            is_broader = evidence.breadth[nodes.aspects[others]] > evidence.breadth[self._aspect]
            if words[0] in {
                nodes.keys[own] for own in others[is_broader & (2 * counts > counts.max(initial=0))]
            }:
                del words[0]
        signs = re.sub(r"[^+%]", "", nodes.keys[node])
        return (*(sorted(words) if all(map(str.isalpha, words)) else words), *signs)

    def _misspelt(self, node: int, plain: dict[str, int]) -> tuple[int, str] | None:
        own, counts = self._nodes.keys[node], self._nodes.counts
        if not own.isalpha() or len(own) < 4:
            return None
        if self._evidence.is_identity[self._aspect] and " " not in self._nodes.labels[node]:
            for name, other in plain.items():
                if name.startswith(own) and (share := self._shared_products(node, other)) >= SAME_PRODUCTS:
                    return (
                        other,
                        f"One starts the other, and {share:.0%} of its products are the other's too.",
                    )
        near = (
            process.extractOne(own, list(plain), scorer=OSA.distance, score_cutoff=1)
            if len(own) > 4
            else None
        )
        if near and near[0][0] == own[0] and counts[node] <= SLIP_RARITY * counts[plain[near[0]]]:
            return plain[
                near[0]
            ], f"They differ by one letter, and the second has {counts[plain[near[0]]]} listings."
        return None

    def _shared_products(self, node: int, other: int) -> float:
        """The share of the node's links to models and the like that the other has too."""
        evidence, nodes = self._evidence, self._nodes
        (own, counts), (others, _) = (row(evidence.statistics.together, at) for at in (node, other))
        names = evidence.is_identity[nodes.aspects[own]] & (nodes.aspects[own] != self._aspect)
        return (
            float(counts[names & np.isin(own, others)].sum() / counts[names].sum())
            if names.any()
            else SAME_PRODUCTS
        )

    def _shortened(self, node: int, head: str) -> Suggestion:
        nodes = self._nodes
        target = (*nodes.aspect_names[self._aspect], key(head))
        turtle = triple(nodes.name(node), "owl:sameAs", target)
        if target not in nodes.numbers:
            turtle += "\n" + triple(target, "skos:prefLabel", head)
        return self._suggestion(node, head, "The rest is boilerplate that explains it.", turtle)

    def _merge(self, node: int, into: int, why: str) -> Suggestion:
        nodes = self._nodes
        return self._suggestion(
            node, nodes.labels[into], why, triple(nodes.name(node), "owl:sameAs", nodes.name(into))
        )

    def _suggestion(self, node: int, label: str, why: str, turtle: str) -> Suggestion:
        nodes = self._nodes
        summary = (
            f"In {nodes.category}, {nodes.aspect_label(node)} "
            f"{quoted(nodes.labels[node])} is {quoted(label)}."
        )
        return Suggestion(
            kind="merge", summary=summary, evidence=why, listings=int(nodes.counts[node]), turtle=turtle
        )
