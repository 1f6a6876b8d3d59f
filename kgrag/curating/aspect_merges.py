"""Finds aspects that are one aspect under two names."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from rapidfuzz.distance import OSA

from kgrag.curating.suggestion import Suggestion, quoted, triple
from kgrag.graph.model import Nodes, Sample
from kgrag.ontology.word_lists import WordLists
from kgrag.text.inflection import name_words
from kgrag.text.tokens import tokenize

ALIKE_NAMES, RELATED_NAMES = 0.15, 0.7
"""The share of the rarer aspect's listings whose value the other must have too."""
SELDOM_TOGETHER = 0.05
_FILLERS = frozenset({"of", "the", "s"})


def aspect_merges(nodes: Nodes, sample: Sample, lists: WordLists) -> Iterator[Suggestion]:
    """Each aspect is offered to the commonest one that it seems to be."""
    idle = _FILLERS | name_words(nodes.category)
    words = [[w for w in tokenize(label).words if w not in idle] for label in nodes.aspect_labels]
    values = [{nodes.keys[n]: int(nodes.counts[n]) for n in nodes.values_of(at)} for at in range(len(words))]
    together = (sample.aspects.T @ sample.aspects).tocsr()
    kept: dict[str, list[int]] = defaultdict(list)
    for aspect in np.argsort(-nodes.aspect_counts, kind="stable").tolist():
        counts, telling = values[aspect], [key for key in values[aspect] if key not in lists.yes_or_no]
        total = max(sum(counts.values()), 1)
        others = {other for word in words[aspect] for other in kept[word[:3]]}
        for other in sorted(others, key=lambda other: (-nodes.aspect_counts[other], other)):
            shared = sum(count for key, count in counts.items() if key in values[other]) / total
            if _same_words(words[aspect], words[other]):
                is_same, why = shared >= ALIKE_NAMES, "The names have the same words."
            else:
                is_same = shared >= RELATED_NAMES and sum(key in values[other] for key in telling) >= 3
                is_same = is_same and _related(words[aspect], words[other])
                is_same = is_same and together[aspect, other] <= SELDOM_TOGETHER * together[aspect, aspect]
                why = "One name extends the other, and sellers give one or the other."
            if is_same:
                yield Suggestion(
                    kind="merge",
                    summary=(
                        f"In {nodes.category}, the aspect {quoted(nodes.aspect_labels[aspect])} "
                        f"is {quoted(nodes.aspect_labels[other])}."
                    ),
                    evidence=f"{why} {shared:.0%} of the first's values are also the second's.",
                    listings=int(nodes.aspect_counts[aspect]),
                    turtle=triple(nodes.aspect_names[aspect], "owl:sameAs", nodes.aspect_names[other]),
                    about=[nodes.aspect_names[aspect], nodes.aspect_names[other]],
                )
                break
        else:
            for word in words[aspect]:
                kept[word[:3]].append(aspect)


def _same_words(one: list[str], other: list[str]) -> bool:
    return len(one) == len(other) and _within(one, other) and _within(other, one)


def _related(one: list[str], other: list[str]) -> bool:
    return abs(len(one) - len(other)) == 1 and _within(*sorted((one, other), key=len))


def _within(some: list[str], words: list[str]) -> bool:
    return all(any(_alike(one, other) for other in words) for one in some)


def _alike(one: str, other: str) -> bool:
    """The same word, its abbreviation or plural, or a slip for it."""
    short, long = sorted((one, other), key=len)
    if one == other or not (short.isalpha() and long.isalpha()):
        return one == other
    return (len(short) >= 3 and long.startswith(short)) or (len(short) >= 5 and OSA.distance(one, other) == 1)
