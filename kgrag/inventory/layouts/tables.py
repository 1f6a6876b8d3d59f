"""Any other table: wide, with a column for each aspect, or long, with a row for each."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from kgrag.errors import InputError
from kgrag.inventory.layouts.layout import CATEGORY, Additions, Layout, Pairs, Part
from kgrag.inventory.listings import Listing, as_aspects, as_text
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
ATTRIBUTES = ("attribute", "attribute name", "attribute code", "aspect", "aspect name", "property", "key")
VALUES = ("value", "attribute value", "aspect value", "values")

# "Image 2" and "Sale price (USD)" are no aspects, but "Image stabilization" and "Unit quantity" are.
_NO_ASPECT = re.compile(
    r"""(.*\ )?(prices?|costs?|msrp|rrp|currency|discount|tax|vat|urls?|links?|src|thumbnails?|html
              |id|sku|slug|preis|precio|prix|prezzo|e-?mail)
      | (price|cost|seller|shipping|stock|inventory|seo|meta|created|updated|modified)(\ .*)?
      | (product\ |item\ |short\ |long\ |full\ |main\ |additional\ )?
        (descriptions?|desc|images?|photos?|pictures?)
      | (in\ |units\ in\ )stock | (available\ )?(qty|quantity)(\ available|\ sold|\ on\ hand|\ in\ stock)?
      | on\ hand | availability | body | status | published | location | ratings? | reviews?
      | unnamed: | index | beschreibung | descripción | descrizione | bestand""",
    re.VERBOSE,
)
_DECORATION = re.compile(r"\(.*\)|\[.*\]|[\d$€£?]+|\b(?:usd|eur|gbp)\b")
_URL_OR_MARKUP = re.compile(r"\s*(?:https?://|www\.|<(?:p|div|ul|span|h\d)\b)")


def is_aspect_name(name: str) -> bool:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return not _NO_ASPECT.fullmatch(field_name(_DECORATION.sub(" ", field_name(spaced))))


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
        own = (self.titles[0], self.ids[0], self.categories[0])
        given = [
            (name, value) for name, value in row.fields if field_name(name) in own and not is_empty(value)
        ]
        if (
            len(given)
            > len(names := {field_name(name) for name, _ in given})
            < len({(field_name(n), str(v)) for n, v in given})
        ):
            raise InputError(f"has two different values for one of: {', '.join(sorted(names))}")
        return super().listing(row)

    def category(self, row: Row) -> str:
        return self.text(row, *self.categories)

    def aspect_of(self, column: str) -> str | None:
        return column if is_aspect_name(column) and field_name(column) != "aspects" else None

    def values_in(self, column: str, cell: Any) -> Any:
        return None if isinstance(cell, str) and _URL_OR_MARKUP.match(cell) else cell

    def patch(self, row: Row, additions: Additions) -> Patch:
        own = {name: values for name, values in additions.items() if name != CATEGORY}
        cells = {}
        if CATEGORY in additions and not self.category(row):
            cells[row.column(*self.categories) or "category"] = additions[CATEGORY][0]
        if not (column := _nested(row)):
            return Patch(cells | super().patch(row, own).cells)
        held = dict(dict(row.fields)[column] or {})
        names = {key(name): name for name in held}
        new = {names.get(key(name), name): values for name, values in own.items()}
        new = {name: values for name, values in new.items() if is_empty(held.get(name))}
        return Patch(cells | ({column: held | new} if new else {}))

    def new_column(self, aspect: str) -> str | None:
        is_taken = field_name(aspect) in (*TITLES, *IDS, *CATEGORIES, "aspects") or not is_aspect_name(aspect)
        return None if is_taken else aspect

    def plain_aspects(self, row: Row) -> Pairs:
        if not _nested(row):
            return super().plain_aspects(row)
        self.seen |= {name: None for name, _ in row.fields if name not in self.seen}
        return as_aspects(row.get("aspects")).items()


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
        attribute = columns.attribute or row.column(*ATTRIBUTES, *["name"] * bool(row.column(*TITLES[:6])))
        value = columns.value or row.column(*VALUES)
        return (attribute, value) if attribute and value else None

    def parts(self, row: Row) -> Iterator[Part]:
        listing, name = self.listing(row), self.text(row, field_name(self._attribute))
        value = self.values_in(name, row.get(field_name(self._value)))
        if not (group := listing.id or listing.title):
            raise InputError("has neither an id nor a title")
        if field_name(name) in TITLES and not listing.title:
            listing = replace(listing, title=as_text(value, name))
        elif field_name(name) in CATEGORIES and not listing.category:
            listing = replace(listing, category=as_text(value, name))
        elif is_aspect_name(name) and field_name(name) not in self.ignored:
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
        own = (*self.titles, *self.ids, *self.categories)
        shared: Mapping[str, Any] = {name: cell for name, cell in row.fields if field_name(name) in own}
        pairs = [(name, one) for name, values in additions.items() if name != CATEGORY for one in values]
        is_blank, cells = row.get(field_name(value)) is None, {}
        if pairs and is_blank and key(pairs[0][0]) == key(self.text(row, field_name(attribute))):
            cells[value] = pairs.pop(0)[1]
        if CATEGORY in additions and (column := row.column(*self.categories)) and not self.category(row):
            cells[column] = additions[CATEGORY][0]
        return Patch(cells, [{**shared, attribute: name, value: one} for name, one in pairs])
