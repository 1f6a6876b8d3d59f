"""eBay's File Exchange and Seller Hub CSV, and the items of its Browse API."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, ClassVar

from kgrag.inventory.layouts.layout import CATEGORY, Additions, Layout, Pairs, Part, split
from kgrag.inventory.listings import objects_in
from kgrag.inventory.rows import Patch, Row
from kgrag.text.keys import key

_INFO = re.compile(r"#INFO\b|Info$")
_ITEM_NUMBER = ("itemid", "item id", "item number")
_SPECIFIC = re.compile(r"(?i)\s*\*?\s*C:\s*(.+)")


class EbayFile(Layout):
    name = "an eBay listings CSV"
    ids = (*_ITEM_NUMBER, "customlabel", "custom label (sku)", "custom label")
    categories = ("category name", "ebay category 1 name", "category", "category id")
    composite = "relationship ?details|variation details"
    is_writable = True
    _parent = ""

    @classmethod
    def recognises(cls, names: set[str]) -> bool:
        return any(name.startswith(("action(", "c:")) for name in names) or "ebay category 1 name" in names

    def parts(self, row: Row) -> Iterator[Part]:
        """Variations and compatibilities follow their listing's row, or repeat its item number."""
        if _INFO.match(str(row.fields[0][1])):
            return
        listing = self.listing(row)
        is_child = row.get("relationship") is not None and not listing.title
        if not is_child:
            self._parent = self.text(row, *_ITEM_NUMBER) or f"line {row.line}"
        yield Part(listing, self._parent, is_head=not is_child)

    def category(self, row: Row) -> str:
        return re.split(r"[/>]", self.text(row, *self.categories))[-1].strip()

    def aspect_of(self, column: str) -> str | None:
        return specific[1] if (specific := _SPECIFIC.fullmatch(column)) else None

    def values_in(self, column: str, cell: Any) -> Any:
        return split(cell, "|")

    def more_aspects(self, row: Row) -> Pairs:
        if self.text(row, "relationship").casefold() != "compatibility":
            for trait in split(
                row.get("relationshipdetails", "relationship details", "variation details"), "|"
            ):
                name, _, values = trait.partition("=")
                self.varying.add(key(name))
                yield name, values.split(";")

    def patch(self, row: Row, additions: Additions) -> Patch:
        """The category is eBay's to number, so it is left alone."""
        return super().patch(row, {name: values for name, values in additions.items() if name != CATEGORY})

    def new_column(self, aspect: str) -> str | None:
        return f"C:{aspect}"

    def cell(self, column: str, values: list[str]) -> Any:
        return "|".join(values)


class EbayBrowse(Layout):
    name = "eBay Browse API items"
    ids, categories = ("itemid",), ("categorypath", "categories", "categoryid")
    aspects: ClassVar = {
        "brand": "Brand",
        "mpn": "MPN",
        "color": "Color",
        "size": "Size",
        "material": "Material",
        "condition": "Condition",
    }
    composite = "localizedaspects"

    @classmethod
    def recognises(cls, names: set[str]) -> bool:
        return "localizedaspects" in names or names >= {"itemid", "itemweburl"}

    def parts(self, row: Row) -> Iterator[Part]:
        listing = self.listing(row)
        group = next((found.get("itemGroupId") for found in objects_in(row.get("primaryitemgroup"))), None)
        yield Part(replace(listing, id=str(group)), str(group)) if group else Part(listing)

    def category(self, row: Row) -> str:
        given = row.get(*self.categories)
        named = next((category.get("categoryName") for category in objects_in(given)), given)
        return str(named or "").rpartition("|")[2]

    def more_aspects(self, row: Row) -> Pairs:
        return [
            (aspect.get("name", ""), aspect.get("value"))
            for aspect in objects_in(row.get("localizedaspects"))
        ]
