"""Finds values of one aspect that are one value under two names."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from rapidfuzz import process
from rapidfuzz.distance import OSA

from kgrag.arrays import row
from kgrag.curating.suggestion import Suggestion, quoted, triple
from kgrag.graph.model import Nodes
from kgrag.ontology.statements import Name
from kgrag.ranking.evidence import Evidence
from kgrag.text.inflection import name_words
from kgrag.text.keys import key
from kgrag.text.tokens import tokenize

SLIP_RARITY = 0.2
"""A slip has at most this share of the listings of the word that was meant."""
_EXPLAINED = re.compile(r"([^:.]{3,30}):\s+(?:[^\s:]+\s+){12}")


def value_merges(evidence: Evidence) -> Iterator[Suggestion]:
    nodes = evidence.nodes
    for aspect in range(len(nodes.aspect_keys)):
        yield from _Aspect(evidence, aspect).merges()


def boilerplate_heads(nodes: Nodes, aspect: int) -> dict[int, str]:
    """The "New" of "New: A brand-new, unused…", in an aspect that mostly has such values."""
    values = nodes.values_of(aspect)
    heads = {node: match[1].strip() for node in values if (match := _EXPLAINED.match(nodes.labels[node]))}
    return heads if 2 * nodes.counts[list(heads)].sum() > nodes.aspect_counts[aspect] > len(heads) * 5 else {}


class _Aspect:
    def __init__(self, evidence: Evidence, aspect: int) -> None:
        self._evidence, self._nodes, self._aspect = evidence, evidence.nodes, aspect
        self._idle = name_words(self._nodes.aspect_labels[aspect]) | name_words(self._nodes.category)

    def merges(self) -> Iterator[Suggestion]:
        nodes = self._nodes
        by_words: dict[tuple[str, ...], int] = {}
        plain: dict[str, dict[str, int]] = defaultdict(dict)  # the values that are words, by initial
        heads = boilerplate_heads(nodes, self._aspect)
        for node in sorted(nodes.values_of(self._aspect), key=lambda node: -nodes.counts[node]):
            if head := heads.get(node):
                yield self._shortened(node, head)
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
                if (name := nodes.keys[node]).isalpha() and nodes.counts[node] > 1:
                    plain[name[0]][name] = node

    def _own_words(self, node: int) -> tuple[str, ...]:
        """Less the aspect's and the category's names, and the brand that the value always comes with."""
        words = [word for word in tokenize(self._nodes.labels[node]).words if word not in self._idle]
        evidence, nodes = self._evidence, self._nodes
        if evidence.is_identity[self._aspect] and len(words) > 1 and words[0].isalpha():
            others, counts = row(evidence.statistics.together, node)
            is_broader = evidence.breadth[nodes.aspects[others]] > evidence.breadth[self._aspect]
            if words[0] in {
                nodes.keys[other] for other in others[is_broader & (2 * counts > counts.max(initial=0))]
            }:
                del words[0]
        signs = re.sub(r"[^+%]", "", nodes.keys[node])
        return (*(sorted(words) if all(map(str.isalpha, words)) else words), *signs)

    def _misspelt(self, node: int, plain: dict[str, dict[str, int]]) -> tuple[int, str] | None:
        word, counts = self._nodes.keys[node], self._nodes.counts
        if not word.isalpha() or len(word) < 4:
            return None
        labels, alike = self._nodes.labels, plain[word[0]]
        if self._evidence.is_identity[self._aspect] and " " not in labels[node]:
            for other in (other for name, other in alike.items() if name.startswith(word)):
                if " " not in labels[other] and (titles := self._titles_with(word, other)) > 1:
                    return other, f"One starts the other, and {titles} titles of the second use the first."
        near = (
            process.extractOne(word, alike.keys(), scorer=OSA.distance, score_cutoff=1)
            if len(word) > 4
            else None
        )
        if near and counts[node] <= SLIP_RARITY * counts[meant := alike[near[0]]]:
            return meant, f"They differ by one letter, and the second has {counts[meant]} listings."
        return None

    def _titles_with(self, word: str, node: int) -> int:
        titles = self._evidence.sample.titles
        return sum(word in tokenize(titles[at]).words for at in row(self._evidence.holders.listings, node)[0])

    def _shortened(self, node: int, head: str) -> Suggestion:
        target = (*self._nodes.aspect_names[self._aspect], key(head))
        merge = self._suggestion(node, target, head, "The rest is boilerplate that explains it.")
        naming = "" if target in self._nodes.numbers else "\n" + triple(target, "skos:prefLabel", head)
        return replace(merge, turtle=merge.turtle + naming)

    def _merge(self, node: int, into: int, why: str) -> Suggestion:
        return self._suggestion(node, self._nodes.name(into), self._nodes.labels[into], why)

    def _suggestion(self, node: int, target: Name, label: str, why: str) -> Suggestion:
        nodes = self._nodes
        value = f"{nodes.aspect_label(node)} {quoted(nodes.labels[node])}"
        return Suggestion(
            kind="merge",
            summary=f"In {nodes.category}, {value} is {quoted(label)}.",
            evidence=why,
            listings=int(nodes.counts[node]),
            turtle=triple(nodes.name(node), "owl:sameAs", target),
            about=[nodes.name(node), target],
        )
