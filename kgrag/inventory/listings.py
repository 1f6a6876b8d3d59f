"""Turns rows into listings, as the seller wrote them."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kgrag.errors import BadRow, InputError
from kgrag.inventory.rows import Row, field_name, read_rows
from kgrag.text.keys import key

DEFAULT_CATEGORY = "Products"
LONGEST_TEXT = 2_000
MOST_VALUES = 1_000
_OWN_FIELDS = ("id", "category", "title")


@dataclass(frozen=True)
class Listing:
    """One item for sale, and where it was read."""

    title: str
    aspects: dict[str, list[str]]
    category: str = DEFAULT_CATEGORY
    id: str | None = None
    source: str = ""
    line: int = 0


def read_listings(paths: Iterable[Path], encoding: str | None = None) -> Iterator[Listing | BadRow]:
    """The listings of several files, and in their places the rows that are not listings."""
    for path in paths:
        for row in read_rows(path, ["title"], encoding):
            try:
                yield row if isinstance(row, BadRow) else _listing(row)
            except InputError as error:
                yield BadRow(row.source, row.line, str(error))


def as_aspects(given: Any) -> dict[str, list[str]]:
    """Aspects from a mapping, or from pairs of name and values as a Parquet map gives them."""
    entries = given.items() if isinstance(given, Mapping) else given or []
    if isinstance(entries, str) or not isinstance(entries, Iterable):
        raise InputError("has aspects that are not an object of names and values")
    aspects: dict[str, list[str]] = {}
    for entry in entries:
        if not isinstance(entry, tuple) or len(entry) != 2:
            raise InputError("has aspects that are not an object of names and values")
        name, values = as_text(entry[0], "aspect name"), entry[1]
        texts = [as_text(value, name) for value in (values if isinstance(values, list | tuple) else [values])]
        if any(texts):
            if not name:
                raise InputError(f'has the value "{max(texts)[:40]}" under no name')
            aspects.setdefault(name, []).extend(filter(None, texts))
    return aspects


def as_text(value: Any, name: str) -> str:
    """One cell as text, empty where it holds nothing."""
    if isinstance(value, Mapping | list | tuple | bytes):
        raise InputError(f'has nested or binary data in "{name}", where text is expected')
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, bool):
        return "Yes" if value else "No"
    text = str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InputError(f"has a broken Unicode character in {name!a}") from None
    return text


def _listing(row: Row) -> Listing:
    own: dict[str, str] = {}
    columns: list[tuple[str, Any]] = []
    nested = None
    for name, value in row.fields:
        if field_name(name) in _OWN_FIELDS:
            text = as_text(value, name)
            if own.setdefault(field_name(name), text) != text:
                raise InputError(f'has two different values for "{name}"')
        elif field_name(name) == "aspects":
            nested = as_aspects(value)
        else:
            columns.append((name, value))
    # Beside an "aspects" field, the other fields are notes such as a price or an address.
    aspects = as_aspects(columns) if nested is None else nested
    title, category = own.get("title", ""), own.get("category", "")
    if not title:
        raise InputError("has no title")
    if max(len(title), len(category)) > LONGEST_TEXT:
        raise InputError(f"has a title or category of more than {LONGEST_TEXT:,} characters")
    if sum(map(len, aspects.values())) > MOST_VALUES:
        raise InputError(f"has more than {MOST_VALUES:,} values")
    category = category if key(category) else DEFAULT_CATEGORY
    return Listing(title, aspects, category, own.get("id") or None, row.source, row.line)
