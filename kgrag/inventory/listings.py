"""A listing as the seller wrote it, and the text in its cells."""

import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from kgrag.errors import BadRow, InputError
from kgrag.text.keys import key

DEFAULT_CATEGORY = "Products"
LONGEST_TEXT = 2_000
MOST_VALUES = 1_000


@dataclass(frozen=True)
class Listing:
    """One item for sale, and where it was read."""

    title: str
    aspects: dict[str, list[str]]
    category: str = DEFAULT_CATEGORY
    id: str | None = None
    source: str = ""
    line: int = 0
    blanks: dict[str, int] = field(default_factory=dict)
    """Where a table has a row for each attribute, the lines with no value, by their aspects' keys."""


def checked(listing: Listing) -> Listing | BadRow:
    """The listing, in the default category if it names none, or else why it cannot be used."""
    if not listing.title:
        cause = "has no title"
    elif max(len(listing.title), len(listing.category)) > LONGEST_TEXT:
        cause = f"has a title or category of more than {LONGEST_TEXT:,} characters"
    elif sum(map(len, listing.aspects.values())) > MOST_VALUES:
        cause = f"has more than {MOST_VALUES:,} values"
    else:
        return listing if key(listing.category) else replace(listing, category=DEFAULT_CATEGORY)
    return BadRow(listing.source, listing.line, cause)


def parsed(cell: Any, name: str) -> Any:
    """In a table, an object is JSON in a cell."""
    if not isinstance(cell, str):
        return cell
    try:
        return json.loads(cell.strip() or "{}", parse_float=str, parse_int=str)
    except (ValueError, RecursionError) as error:
        raise InputError(f'has a "{name}" that is not JSON ({error})') from error


def objects_in(given: Any) -> list[dict[str, Any]]:
    """The objects in a JSON value that is one, or a list of them."""
    return [item for item in (given if isinstance(given, list) else [given]) if isinstance(item, dict)]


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
            aspects[name] = list(dict.fromkeys(filter(None, [*aspects.get(name, ()), *texts])))
    return aspects


def as_text(value: Any, name: str) -> str:
    """One cell as text, empty where it holds nothing."""
    if isinstance(value, str) and value.isascii():
        return value.strip()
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
