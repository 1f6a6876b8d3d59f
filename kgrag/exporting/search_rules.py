"""Querqy rules for searches that find too little, and a synonyms file for Solr or Elasticsearch."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from kgrag import api
from kgrag.answering.catalogue import Catalogue
from kgrag.answers import Failure, Record, Rewrites
from kgrag.errors import BadRow
from kgrag.graph.model import Nodes
from kgrag.ontology.iris import name_key
from kgrag.progress import Observer
from kgrag.settings import LOW_STOCK, StrPath, require_at_least
from kgrag.tasks.request import Input

SUBSTITUTES = 3
HEAVIEST = 0.5
"""The weight of the best substitute, where the shopper's own words have 1."""
LONGEST_SYNONYM = 5
"""Words."""
# What either file could take for syntax. Search engines' tokenizers drop these marks anyway.
_SYNTAX = re.compile(r"""[\\"*#$@:=<>{}|^,()\[\]!?~\x00-\x1f]|(?<![\w+])[-+/]+""")


@dataclass(frozen=True, kw_only=True)
class SearchRules(Record):
    querqy: str
    rules: int
    synonyms: str


def search_rules(
    graph: StrPath,
    queries: Iterable[Input | BadRow],
    *,
    low_stock: int = LOW_STOCK,
    observer: Observer | None = None,
) -> SearchRules:
    """A rule for each query with at most `low_stock` listings. It fires on just that query, one way."""
    require_at_least(0, low_stock=low_stock)
    opened, observer, rules = api.open(graph), observer or Observer(), dict[str, str]()
    for number, answer in enumerate(opened.stream("rewrite", queries, count=SUBSTITUTES), 1):
        if isinstance(answer, Failure):
            observer.warn(f"Skipped query {number}: {answer.error}")
        elif answer.stock <= low_stock and (rule := _rule(answer)):
            rules.setdefault(_plain(answer.input), rule)
    synonyms = "".join(f"{', '.join(names)}\n" for names in _synonyms(opened.catalogue))
    return SearchRules(querqy="\n".join(rules.values()), rules=len(rules), synonyms=synonyms)


def _rule(answer: Rewrites) -> str:
    better = [rewrite for rewrite in answer.details if rewrite.stock > answer.stock and _plain(rewrite.query)]
    lines = [
        f"  SYNONYM({max(HEAVIEST * rewrite.score / better[0].score, 0.05):.2f}): {_plain(rewrite.query)}\n"
        for rewrite in better
    ]
    return f'"{_plain(answer.input)}" =>\n' + "".join(lines) if lines and _plain(answer.input) else ""


def _synonyms(catalogue: Catalogue) -> list[list[str]]:
    """A synonyms file applies to every search, so a name that means two things is left out."""
    groups = {tuple(names) for category in catalogue for names in _names(category.nodes)}
    meanings = defaultdict(set)
    for names in groups:
        for name in names:
            meanings[name].add(names[0])
    unique = ([name for name in names if len(meanings[name]) == 1] for names in sorted(groups))
    return [names for names in unique if len(names) > 1]


def _names(nodes: Nodes) -> Iterator[list[str]]:
    """Each value's label, and then the other names that a curator gave it or merged into it."""
    others = defaultdict(list)
    for node, alias in nodes.rules.aliases:
        others[node].append(alias)
    for node in {nodes.numbers[name] for name in nodes.edits.merged.values() if name in nodes.numbers}:
        others[node] += [label for label in nodes.alt_labels[node] if name_key(label) != nodes.keys[node]]
    for node, names in others.items():
        plain = dict.fromkeys(map(_plain, [nodes.labels[node], *names]))
        if usable := [n for n in plain if len(n.split()) <= LONGEST_SYNONYM and sum(map(str.isalpha, n)) > 1]:
            yield usable


def _plain(text: str) -> str:
    return " ".join(_SYNTAX.sub(" ", text).lower().split())
