"""Reads shoppers' reformulations, and learns which value they switched to from which."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from kgrag.answering.catalogue import Catalogue
from kgrag.answering.category import Category
from kgrag.errors import BadRow, InputError
from kgrag.inventory.files import read_rows
from kgrag.ontology.iris import digest
from kgrag.tasks.request import Request
from kgrag.tasks.switches import SwitchBook


@dataclass(frozen=True)
class Reformulation:
    """A shopper searched for `query`, and then for `target`."""

    query: Request
    target: str
    source: str
    line: int
    origin: str = ""
    """Names this row of this log, wherever the log is kept."""


def read_search_log(path: Path, encoding: str | None, skip: Callable[[BadRow], None]) -> list[Reformulation]:
    log, first_bad = [], None
    for row in read_rows(path, ["query"], encoding):
        if not isinstance(row, BadRow):
            try:
                query, target = (Request().filled(dict(row.fields), [name]) for name in ("query", "target"))
                log.append(Reformulation(query, target.text, row.source, row.line))
                continue
            except InputError as error:
                row = BadRow(row.source, row.line, str(error))
        first_bad = first_bad or row
        skip(row)
    if not log:
        raise InputError(f"{path} has no rows with a query and a target. {first_bad or ''}".strip())
    contents = digest(repr([(entry.query.text, entry.target) for entry in log]))
    return [replace(entry, origin=f"{contents}:{number}") for number, entry in enumerate(log)]


def learn_switches(
    log: list[Reformulation], catalogue: Catalogue, skip: Callable[[BadRow], None]
) -> SwitchBook:
    counts = Counter(
        (category.nodes.category_key, old, new) for category, old, new in _switches(log, catalogue, skip)
    )
    return SwitchBook([(*switch, count) for switch, count in sorted(counts.items())])


def _switches(
    log: list[Reformulation], catalogue: Catalogue, skip: Callable[[BadRow], None]
) -> Iterator[tuple[Category, str, int]]:
    """The old value's key and the new node, for each value that a shopper replaced."""
    for entry in log:
        try:
            category = catalogue.category_for(replace(entry.query, text=f"{entry.query.text} {entry.target}"))
        except InputError as error:
            skip(BadRow(entry.source, entry.line, str(error)))
            continue
        if category:
            query, target = (
                category.subject(Request(text)).reading for text in (entry.query.text, entry.target)
            )
            for link in category.linker.link(target):
                aspect = int(category.nodes.aspects[link.node])
                olds = [
                    slot for slot in category.slot_finder.slots(query, (), [aspect]) if slot.aspect == aspect
                ]
                if olds and all(old.node != link.node for old in olds):
                    yield category, olds[0].key, link.node


def write_search_log(log: list[Reformulation], path: Path) -> None:
    """Keep the log with the graph, so that tuning and evaluation need no second copy."""
    rows = (
        {"query": e.query.text, "target": e.target, "category": e.query.category, "aspect": e.query.aspects}
        for e in log
    )
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
