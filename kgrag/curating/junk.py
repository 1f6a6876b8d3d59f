"""Finds aspects and values that are sales talk, links or terms of sale."""

import re
from collections.abc import Iterator

from kgrag.curating.suggestion import Suggestion, quoted, triple
from kgrag.curating.value_merges import boilerplate_heads
from kgrag.graph.model import Nodes
from kgrag.inventory.layouts.names import is_aspect_name

PROSE_FROM = 15
"""Words."""
PLAIN_WORDS = 0.6
MOSTLY_JUNK = 0.9
_ADDRESS_OR_PRICE = re.compile(r"https?:|www\.|[$€£]\s?\d")


def junk(nodes: Nodes) -> Iterator[Suggestion]:
    """A seller who pastes a brochure makes an aspect of each heading, so those come as one suggestion."""
    prose = {}
    for aspect, label in enumerate(nodes.aspect_labels):
        values, explained = nodes.values_of(aspect), boilerplate_heads(nodes, aspect)
        bad = [node for node in values if node not in explained and _is_junk(nodes.labels[node])]
        if not is_aspect_name(label):
            yield Suggestion(
                kind="junk",
                summary=f"In {nodes.category}, ignore the aspect {quoted(label)}.",
                evidence=f"It is about the sale, not the item, as in {quoted(nodes.labels[values[0]])}.",
                listings=int(nodes.aspect_counts[aspect]),
                turtle=triple(nodes.aspect_names[aspect], "owl:deprecated", True),
                about=[nodes.aspect_names[aspect]],
            )
        elif bad and nodes.counts[bad].sum() >= MOSTLY_JUNK * nodes.counts[values.start : values.stop].sum():
            prose[aspect] = nodes.labels[bad[0]]
        else:
            yield from (_ignored_value(nodes, node) for node in bad)
    if prose:
        commonest = sorted(prose, key=lambda aspect: -nodes.aspect_counts[aspect])
        lines = (
            f"{triple(nodes.aspect_names[at], 'owl:deprecated', True)}  # {quoted(prose[at])}"
            for at in commonest
        )
        yield Suggestion(
            kind="junk",
            summary=f"In {nodes.category}, ignore the aspects that hold only prose: {len(prose)} of them.",
            evidence="That counts the commonest of them. A value of each is beside it.",
            listings=int(nodes.aspect_counts[commonest[0]]),
            turtle="\n".join(lines),
            about=[nodes.aspect_names[at] for at in commonest],
        )


def _ignored_value(nodes: Nodes, node: int) -> Suggestion:
    return Suggestion(
        kind="junk",
        summary=f"In {nodes.category}, ignore {nodes.aspect_label(node)} {quoted(nodes.labels[node])}.",
        evidence="It is prose, a link or a price.",
        listings=int(nodes.counts[node]),
        turtle=triple(nodes.name(node), "owl:deprecated", True),
        about=[nodes.name(node)],
    )


def _is_junk(label: str) -> bool:
    """A long list of specifications has digits and capitals all through, and prose does not."""
    words = label.split()
    plain = sum(word.isalpha() and word.islower() for word in words)
    return (len(words) >= PROSE_FROM and plain > PLAIN_WORDS * len(words)) or bool(
        _ADDRESS_OR_PRICE.match(label)
    )
