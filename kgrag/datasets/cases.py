"""An input with its right answer: made from a listing or a search log, or read from the user's file."""

import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kgrag.building.search_log import Reformulation, read_search_log
from kgrag.errors import BadRow, InputError
from kgrag.inventory.files import read_rows
from kgrag.inventory.listings import DEFAULT_CATEGORY, Listing, as_text
from kgrag.inventory.rows import Row, field_name
from kgrag.inventory.sources import read_listings
from kgrag.settings import Columns
from kgrag.tasks.request import Request
from kgrag.text.tokens import tokenize

LONGEST_QUERY = 4
SHORTEST_TITLE = 6
"""In words. Both are the paper's."""


@dataclass(frozen=True)
class Case:
    """`origin` is what a graph must not contain if it is to answer this case fairly."""

    request: Request
    expected: Any
    origin: str

    @property
    def row(self) -> dict[str, Any]:
        """The input, as any task takes it."""
        request = self.request
        return {
            "query": request.text,
            "category": request.category,
            "aspect": request.aspects,
            "known": request.known,
        }


def title_origin(title: str) -> str:
    """Titles that differ only in case or punctuation are one."""
    return " ".join(tokenize(title).words)


def extraction_cases(listings: Iterable[Listing]) -> list[Case]:
    return [Case(_request(x.title, x), x.aspects, title_origin(x.title)) for x in listings]


def title_cases(listings: Iterable[Listing]) -> list[Case]:
    long_enough = (x for x in listings if len(x.title.split()) >= SHORTEST_TITLE)
    return [Case(_request(query_for(x.title), x), x.title, title_origin(x.title)) for x in long_enough]


def rewrite_cases(log: Iterable[Reformulation]) -> list[Case]:
    return [Case(entry.query, entry.target, entry.origin) for entry in log]


def query_for(title: str) -> str:
    """What a seller might search for: the title's opening, or its first word and a model number."""
    words, chance = title.split(), random.Random(title)
    numbered = next((word for word in words[1:] if len(word) > 2 and any(map(str.isdigit, word))), None)
    if numbered and chance.random() < 0.5:
        return f"{words[0]} {numbered}"
    return " ".join(words[: chance.randint(2, LONGEST_QUERY)])


def read_cases(task: str, path: Path, encoding: str | None, skip: Callable[[BadRow], None]) -> list[Case]:
    """A labelled file: listings for extract, query and title for title, query and target for rewrite."""
    if task == "rewrite":
        return rewrite_cases(read_search_log(path, encoding, skip))
    if task == "extract":
        cases = extraction_cases(good(read_listings(path, Columns(encoding=encoding)), skip))
    else:
        cases = list(good(map(_title_case, read_rows(path, ["query"], encoding)), skip))
    if not cases:
        raise InputError(
            f"{path} has no rows with {'a title' if task == 'extract' else 'a query and a title'}."
        )
    return cases


def good(rows: Iterable[Any], skip: Callable[[BadRow], None]) -> Iterator[Any]:
    for row in rows:
        if isinstance(row, BadRow):
            skip(row)
        else:
            yield row


def _title_case(row: Row | BadRow) -> Case | BadRow:
    if isinstance(row, BadRow):
        return row
    fields = {field_name(name): value for name, value in row.fields}
    try:
        title = as_text(fields.get("title"), "title")
        if title:
            return Case(Request().filled(fields, ["query"]), title, title_origin(title))
    except InputError as error:
        return BadRow(row.source, row.line, str(error))
    return BadRow(row.source, row.line, "has no title")


def _request(text: str, listing: Listing) -> Request:
    return Request(text, None if listing.category == DEFAULT_CATEGORY else listing.category)
