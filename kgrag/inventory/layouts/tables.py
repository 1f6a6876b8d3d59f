"""Any other table: wide, with a column for each aspect, or long, with a row for each."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from kgrag.errors import InputError
from kgrag.inventory.layouts.layout import CATEGORY, Additions, Layout, Pairs, Part
from kgrag.inventory.layouts.names import is_aspect_name
from kgrag.inventory.listings import Listing, as_aspects, as_text, parsed
from kgrag.inventory.rows import Patch, Row, field_name, is_empty
from kgrag.settings import Columns
from kgrag.text.keys import key

TITLES: tuple[str, ...] = (
    *("title", "product title", "item title", "listing title", "product name", "item name", "name"),
    *("titel", "produktname", "bezeichnung", "título", "titulo", "nombre", "titre", "nom", "titolo", "nome"),
)
IDS: tuple[str, ...] = ("id", "product id", "item id", "listing id", "item number", "sku", "handle", "asin")
CATEGORIES: tuple[str, ...] = (
    *("category", "product type", "category name", "product category", "categories"),
    *("kategorie", "categoría", "categoria", "catégorie"),
)
ATTRIBUTES = ("attribute", "attribute name", "attribute code", "aspect", "aspect name", "property")
VALUES = ("value", "attribute value", "aspect value", "values")

_URL_OR_MARKUP = re.compile(r"\s*(?:https?://|[$€£]\s?\d|www\.|<(?:p|div|ul|span|h\d)\b)")


class Wide(Layout):
    """Beside an "aspects" field, the other fields are notes such as a price or an address."""

    name = "a table"
    titles, ids, categories = TITLES, IDS, CATEGORIES
    composite = "aspects"
    is_grouped = False
    is_writable = True

    def __init__(self, columns: Columns, first: Row) -> None:
        super().__init__(columns)
        # Of two columns that could be the category, the other is an aspect.
        self.titles, self.ids, self.categories = (
            (field_name(found),) if (found := first.column(*names)) else names
            for names in (self.titles, self.ids, self.categories)
        )

    def listing(self, row: Row) -> Listing:
        given: dict[str, Any] = {}
        for column, cell in row.fields:
            is_own = (name := field_name(column)) in (self.titles[0], self.ids[0], self.categories[0])
            if is_own and not is_empty(cell) and given.setdefault(name, cell) != cell:
                raise InputError(f'has two different values for "{column}"')
        return super().listing(row)

    def category(self, row: Row) -> str:
        return self.text(row, *self.categories)

    def aspect_of(self, column: str) -> str | None:
        return column if is_aspect_name(column) and field_name(column) != "aspects" else None

    def values_in(self, column: str, cell: Any) -> Any:
        return None if isinstance(cell, str) and _URL_OR_MARKUP.match(cell) else cell

    def patch(self, row: Row, additions: Additions) -> Patch:
        aspects = {name: values for name, values in additions.items() if name != CATEGORY}
        cells = {}
        if CATEGORY in additions and not self.category(row):
            cells[row.column(*self.categories) or "category"] = additions[CATEGORY][0]
        if not (column := _nested(row)):
            return Patch(cells | super().patch(row, aspects).cells)
        cell = dict(row.fields)[column]
        held = dict(parsed(cell, column) or {})
        names = {key(name): name for name in held}
        new = {names.get(key(name), name): values for name, values in aspects.items()}
        new = {name: values for name, values in new.items() if is_empty(held.get(name))}
        filled = json.dumps(held | new, ensure_ascii=False) if isinstance(cell, str) else held | new
        return Patch(cells | ({column: filled} if new else {}))

    def new_column(self, aspect: str) -> str | None:
        is_taken = field_name(aspect) in (*TITLES, *IDS, *CATEGORIES, "aspects") or not is_aspect_name(aspect)
        return None if is_taken else aspect

    def plain_aspects(self, row: Row) -> Pairs:
        if not _nested(row):
            return super().plain_aspects(row)
        self.seen |= {name: None for name, _ in row.fields if name not in self.seen}
        return as_aspects(parsed(row.get("aspects"), "aspects")).items()


def _nested(row: Row) -> str | None:
    return next((name for name, _ in row.fields if field_name(name) == "aspects"), None)


class Long(Wide):
    """The rows with one id, or else one title, are a product. Its title may be one of the attributes."""

    name = "a table with a row for each attribute"
    is_grouped = True

    def __init__(self, columns: Columns, first: Row, attribute: str, value: str) -> None:
        self.titles = tuple(name for name in TITLES if name != field_name(attribute))
        super().__init__(columns, first)
        self._attribute, self._value = attribute, value
        self.composite = "|".join(re.escape(field_name(name)) for name in (attribute, value))

    @staticmethod
    def columns_in(row: Row, columns: Columns) -> tuple[str, str] | None:
        if columns.are_hints and not row.column(field_name(columns.attribute or "")):
            columns = Columns()
        # "name" is the attribute's only where other columns give the product's title and id.
        is_name_free = row.column(*TITLES[: TITLES.index("name")]) and row.column(*IDS)
        attribute = columns.attribute or row.column(*ATTRIBUTES, *(["name"] if is_name_free else []))
        value = columns.value or row.column(*VALUES)
        overruled = set(map(field_name, (*columns.aspects, *columns.ignore)))
        if attribute and value and overruled.isdisjoint(map(field_name, (attribute, value))):
            return attribute, value
        return None

    def parts(self, row: Row) -> Iterator[Part]:
        listing, name = self.listing(row), self.text(row, field_name(self._attribute))
        value = self.values_in(name, row.get(field_name(self._value)))
        if not (group := listing.id or listing.title):
            raise InputError("has neither an id nor a title")
        if field_name(name) in TITLES and not listing.title:
            listing = replace(listing, title=as_text(value, name))
        elif field_name(name) in CATEGORIES and not listing.category:
            listing = replace(listing, category=as_text(value, name))
        elif self.takes(name):
            blank = {key(name): row.line} if is_empty(row.get(field_name(self._value))) else {}
            listing = replace(
                listing, aspects=as_aspects([*listing.aspects.items(), (name, value)]), blanks=blank
            )
        yield Part(listing, group, is_head=bool(listing.title))

    def aspect_of(self, column: str) -> str | None:
        is_own = field_name(column) in (field_name(self._attribute), field_name(self._value))
        return None if is_own else super().aspect_of(column)

    def patch(self, row: Row, additions: Additions) -> Patch:
        attribute, value = (row.column(field_name(name)) or name for name in (self._attribute, self._value))
        identifying = (*self.titles, *self.ids, *self.categories)
        shared: Mapping[str, Any] = {
            name: cell for name, cell in row.fields if field_name(name) in identifying
        }
        pairs = [(name, one) for name, values in additions.items() if name != CATEGORY for one in values]
        is_blank, cells = row.get(field_name(value)) is None, {}
        named = [pair for pair in pairs if key(pair[0]) == key(self.text(row, field_name(attribute)))]
        if named and is_blank:
            cells[value] = pairs.pop(pairs.index(named[0]))[1]
        if CATEGORY in additions and (column := row.column(*self.categories)) and not self.category(row):
            cells[column] = additions[CATEGORY][0]
        return Patch(cells, [{**shared, attribute: name, value: one} for name, one in pairs])
