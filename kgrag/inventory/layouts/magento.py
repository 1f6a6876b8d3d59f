"""Magento's product CSV."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar

from kgrag.inventory.layouts.layout import Layout, Pairs, Part, split
from kgrag.inventory.rows import Row

# A value may hold commas, and is quoted in an export with "Fields Enclosure".
_ATTRIBUTE = re.compile(r'(\w+)=("(?:[^"]|"")*"(?:\|"(?:[^"]|"")*")*|.*?)(?=,\w+=|$)', re.DOTALL)
_SETTINGS = re.compile(
    r"has_options|required_options|quantity_and_stock_status|sku|new|sale|gift_\w+|(price|sku|weight|shipment)_type|is_returnable"
)


class Magento(Layout):
    """Its product_type is "simple" or "configurable", so the category comes from the category tree."""

    name = "a Magento product CSV"
    titles, ids, categories = ("name",), ("sku",), ("categories", "attribute set code")
    aspects: ClassVar = {
        name: name.capitalize()
        for name in ("brand", "manufacturer", "color", "size", "material", "country of manufacture")
    }
    composite = "additional attributes|configurable variations"

    @classmethod
    def recognises(cls, names: set[str]) -> bool:
        signs = {"attribute set code", "additional attributes", "configurable variations", "store view code"}
        return "sku" in names and not signs.isdisjoint(names)

    def parts(self, row: Row) -> Iterator[Part]:
        listing, sku = self.listing(row), self.text(row, "sku") or None
        children = re.findall(r"(?:^|[|,])sku=([^,|]+)", self.text(row, "configurable variations"))
        is_translation = row.get("store view code") is not None
        yield Part(
            replace(listing, aspects={}) if is_translation else listing, sku, children, not is_translation
        )

    def category(self, row: Row) -> str:
        """The last step of the deepest path. The first step is the shop's root."""
        paths = [path.split("/") for path in self.text(row, self.categories[0]).split(",")]
        deepest = max(paths, key=len)
        is_root = deepest[-1].strip().casefold() in ("", "default category")
        return self.text(row, *self.categories[1:]) if is_root else deepest[-1].strip()

    def more_aspects(self, row: Row) -> Pairs:
        variations = split(row.get("configurable variations"), "|")
        for name, value in (
            pair
            for text in (self.text(row, "additional attributes"), *variations)
            for pair in _ATTRIBUTE.findall(text)
        ):
            if not _SETTINGS.fullmatch(name) and self.takes(name):
                yield name.replace("_", " ").capitalize(), [_unquoted(item) for item in value.split("|")]


def _unquoted(value: str) -> str:
    return value[1:-1].replace('""', '"') if len(value) > 1 and value[0] == value[-1] == '"' else value
