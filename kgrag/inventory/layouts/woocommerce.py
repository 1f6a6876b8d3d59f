"""WooCommerce's product CSV."""

import re
from collections.abc import Iterator
from itertools import count
from typing import Any, ClassVar

from kgrag.inventory.layouts.layout import CATEGORY, Additions, Layout, Pairs, Part
from kgrag.inventory.rows import Patch, Row, field_name
from kgrag.text.keys import key, without_point_zero

_SLOT = re.compile(r"attribute (\d+) name")


class WooCommerce(Layout):
    name = "a WooCommerce product CSV"
    titles, ids, categories = ("name",), ("id", "sku"), ("categories",)
    aspects: ClassVar = {"brands": "Brand", "tags": "Tags"}
    composite = r"attribute \d+ (name|value\(s\))"
    is_writable = True

    @classmethod
    def recognises(cls, names: set[str]) -> bool:
        signs = {"attribute 1 name", "visibility in catalog", "is featured?"}
        return "name" in names and (not signs.isdisjoint(names) or names >= {"type", "regular price"})

    def parts(self, row: Row) -> Iterator[Part]:
        """A variation names its parent by SKU, or as id:44."""
        if "variation" in self.text(row, "type").casefold():
            yield Part(self.listing(row), self.text(row, "parent"), is_head=False)
        else:
            names = (
                self.text(row, "sku"),
                self.text(row, "id") and f"id:{without_point_zero(self.text(row, 'id'))}",
            )
            yield Part(self.listing(row), members=list(filter(None, names)))

    def category(self, row: Row) -> str:
        """Of several, the deepest."""
        paths = [
            path for path in _items(self.text(row, *self.categories)) if path.casefold() != "uncategorized"
        ]
        return max(paths, key=lambda path: path.count(">"), default="").rpartition(">")[2].strip()

    def values_in(self, column: str, cell: Any) -> Any:
        return _items(str(cell))

    def more_aspects(self, row: Row) -> Pairs:
        for number in _slots(row):
            name = self.text(row, f"attribute {number} name")
            if "variation" in self.text(row, "type").casefold():
                self.varying.add(key(name))
            yield name, _items(self.text(row, f"attribute {number} value(s)"))

    def patch(self, row: Row, additions: Additions) -> Patch:
        """An attribute goes into the slot that names it, or else into a free one.

        The product type is left alone: an import would make a new top-level category of a path's last step.
        """
        has_column = {name for name in additions if name != CATEGORY and self.column_for(row, name)}
        cells = super().patch(row, {name: additions[name] for name in has_column - {"Tags"}}).cells
        named = {key(self.text(row, f"attribute {number} name")): number for number in _slots(row)}
        free = (n for n in count(1) if row.get(f"attribute {n} name", f"attribute {n} value(s)") is None)
        for aspect in (name for name in additions if name not in (*has_column, CATEGORY, "Tags")):
            if key(aspect) in named and "variable" in self.text(row, "type").casefold():
                continue
            number = named.get(key(aspect)) or next(free)
            parts = {
                "name": aspect,
                "value(s)": self.cell("", additions[aspect]),
                "visible": "1",
                "global": "0",
            }
            for part, value in parts.items():
                if row.get(name := field_name(column := f"Attribute {number} {part}")) is None:
                    cells[row.column(name) or column] = value
        return Patch(cells)

    def cell(self, column: str, values: list[str]) -> Any:
        return ", ".join(value.replace(",", "\\,") for value in values)


def _slots(row: Row) -> list[int]:
    return [int(slot[1]) for name, _ in row.fields if (slot := _SLOT.fullmatch(field_name(name)))]


def _items(cell: str) -> list[str]:
    return [item.replace("\\,", ",").strip() for item in re.split(r"(?<!\\),", cell) if item.strip()]
