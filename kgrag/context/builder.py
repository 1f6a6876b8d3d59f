"""Gathers an input's context: the linked nodes, their best neighbours, and nodes similar to them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from kgrag.answers import NOTHING_KNOWN, Assertion, Context, Linked, Neighbour, Similar
from kgrag.context.neighbours import best_neighbours
from kgrag.context.verbalizer import Edge, Value, Verbalizer
from kgrag.embedding.vectors import Vectors
from kgrag.graph.model import Edges, Nodes
from kgrag.settings import CONTEXT_TOKENS, require_at_least
from kgrag.text.length import estimate_tokens

SIMILAR_SHARE = 0.25
SHORTEST_SENTENCE = 8
LONGEST_LABEL = 80
MOST_CURATED = 10
SENTENCES_KEPT = 4_096


@dataclass(frozen=True)
class Size:
    """K neighbours and M similar values for each linked node. Whichever is unset follows `tokens`."""

    neighbours: int | None = None
    similar: int | None = None
    tokens: int = CONTEXT_TOKENS

    def __post_init__(self) -> None:
        require_at_least(0, neighbours=self.neighbours, similar=self.similar, tokens=self.tokens)


class ContextBuilder:
    """Builds contexts in one category. Popular values recur in most titles, so their sentences are kept."""

    def __init__(
        self, nodes: Nodes, edges: Edges, vectors: Vectors, verbalizer: Verbalizer, base_iri: str
    ) -> None:
        self._nodes, self._edges, self._vectors = nodes, edges, vectors
        self._verbalizer, self._base_iri = verbalizer, base_iri
        self._kept_edge = lru_cache(SENTENCES_KEPT)(self._say_edge)
        self._kept_similar = lru_cache(SENTENCES_KEPT)(self._say_similar)

    def build(self, text: str, spans: Mapping[int, tuple[int, int] | None], size: Size) -> Context:
        """`spans` has the linked nodes, each with its place in the text if it has one."""
        nodes = self._nodes
        if not spans:
            return Context(input=text, category=nodes.category, note=NOTHING_KNOWN)
        opening = self._verbalizer.linked([self._value(node) for node in spans])
        said = [
            relation for relation in nodes.rules.relations if relation[0] in spans or relation[2] in spans
        ]
        said = sorted(said, key=lambda relation: relation[0] not in spans)[:MOST_CURATED]
        curated = [
            (self._value(one), relation.partition(":")[2], self._value(other))
            for one, relation, other in said
        ]
        opening = "\n".join([opening, *(self._verbalizer.curated(*parts) for parts in curated)])
        budget = size.tokens - estimate_tokens(opening)
        similar, similar_lines = self._similar(
            list(spans), size, budget * (1 if size.neighbours == 0 else SIMILAR_SHARE)
        )
        neighbours, neighbour_lines = self._neighbours(
            list(spans), size, budget - sum(map(estimate_tokens, similar_lines))
        )
        return Context(
            input=text,
            category=nodes.category,
            linked=[
                Linked(
                    aspect=nodes.aspect_label(node),
                    value=nodes.labels[node],
                    iri=nodes.iri(self._base_iri, node),
                    span=span,
                )
                for node, span in spans.items()
            ],
            neighbours=neighbours,
            similar=similar,
            curated=[
                Assertion(
                    aspect=one.aspect,
                    value=one.label,
                    relation=relation,
                    other_aspect=other.aspect,
                    other=other.label,
                )
                for one, relation, other in curated
            ],
            text="\n".join(filter(None, [opening, *neighbour_lines, *similar_lines])),
        )

    def _neighbours(self, linked: list[int], size: Size, budget: float) -> tuple[list[Neighbour], list[str]]:
        neighbours, lines = [], []
        most = int(budget // SHORTEST_SENTENCE) if size.neighbours is None else size.neighbours
        for found in best_neighbours(self._nodes, self._edges, linked, most):
            aspect, line, tokens = self._kept_edge(found.source, found.node, found.listings)
            budget -= tokens
            if budget < 0 and size.neighbours is None:
                break
            lines.append(line)
            neighbours.append(
                Neighbour(aspect=aspect, value=self._nodes.labels[found.node], score=found.score)
            )
        return neighbours, lines

    def _similar(self, linked: list[int], size: Size, budget: float) -> tuple[list[Similar], list[str]]:
        similar: list[Similar] = []
        lines = []
        each = (
            min(max(int(budget / len(linked) - SHORTEST_SENTENCE) // 10, 3), 10)
            if size.similar is None
            else size.similar
        )
        # A caller may ask for any number, and long lists would swell the cache.
        say = self._kept_similar if size.similar is None else self._say_similar
        for node in linked:
            found, line = say(node, each)
            if found:
                budget -= estimate_tokens(line)
                if budget < 0 and size.similar is None:
                    break
                lines.append(line)
                similar += found
        return similar, lines

    def _say_edge(self, source: int, target: int, listings: int) -> tuple[str, str, float]:
        """The target's aspect, the sentence, and its tokens."""
        one, other = self._value(source), self._value(target)
        line = self._verbalizer.neighbour(
            Edge(one, other, listings, listings / one.listings, listings / other.listings)
        )
        return other.aspect, line, estimate_tokens(line)

    def _say_similar(self, node: int, count: int) -> tuple[list[Similar], str]:
        if not (found := self._vectors.similar(self._nodes, node, count)):
            return [], ""
        value, labels = self._value(node), self._nodes.labels
        similar = [
            Similar(aspect=value.aspect, value=labels[at], to=labels[node], score=round(cosine, 4))
            for at, cosine in found
        ]
        return similar, self._verbalizer.similar(value, [self._value(other) for other, _ in found])

    def _value(self, node: int) -> Value:
        label = self._nodes.labels[node]
        shown = label if len(label) <= LONGEST_LABEL else label[: LONGEST_LABEL - 1] + "…"
        return Value(
            self._nodes.aspect_label(node), shown, int(self._nodes.counts[node]), self._nodes.category
        )
