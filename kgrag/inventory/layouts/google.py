"""Google Merchant feeds, as XML or as a table."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, ClassVar

from kgrag.inventory.layouts.layout import Layout, Pairs, Part, split
from kgrag.inventory.rows import Row, field_name

_ASPECTS = (
    "brand",
    "color",
    "size",
    "size type",
    "size system",
    "material",
    "pattern",
    "gender",
    "age group",
    "condition",
)


class GoogleMerchant(Layout):
    name = "a Google Merchant feed"
    categories = ("product type", "google product category")
    aspects: ClassVar = {name: name.capitalize() for name in _ASPECTS} | {
        "colour": "Color",
        "mpn": "MPN",
        "gtin": "GTIN",
    }
    composite = r"product detail.*"

    @classmethod
    def recognises(cls, names: set[str]) -> bool:
        signs = {"google product category", "item group id", "identifier exists"}
        return "id" in names and (not signs.isdisjoint(names) or names >= {"link", "image link"})

    def parts(self, row: Row) -> Iterator[Part]:
        listing, group = self.listing(row), self.text(row, "item group id")
        yield Part(replace(listing, id=group), group, is_head=bool(listing.title)) if group else Part(listing)

    def values_in(self, column: str, cell: Any) -> Any:
        return split(cell, "/") if field_name(column) in ("color", "colour", "material") else cell

    def more_aspects(self, row: Row) -> Pairs:
        """In a table a detail is section:name:value, and commas part several."""
        for name, detail in row.fields:
            if field_name(name).startswith("product detail"):
                if isinstance(detail, dict):
                    yield detail.get("attribute_name") or "", detail.get("attribute_value")
                else:
                    yield from re.findall(
                        r'[^:]*:"?([^:"]+)"?:"?(.*?)"?(?:,(?=[^:,]*:[^:,]+:)|$)', str(detail or "")
                    )
