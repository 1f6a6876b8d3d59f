"""schema.org's Product and ProductGroup, in JSON-LD. The context is never fetched."""

from collections.abc import Iterator
from dataclasses import replace
from html import unescape
from typing import Any, ClassVar

from kgrag.inventory.layouts.layout import Layout, Pairs, Part
from kgrag.inventory.listings import as_aspects, as_text, objects_in
from kgrag.inventory.rows import Row
from kgrag.settings import Columns

_PRODUCTS = ("Product", "ProductGroup", "ProductModel", "IndividualProduct", "SomeProducts", "Vehicle", "Car")
_REFERENCE = "\0"
"""Starts a value that is the @id of another node."""
_HOLDERS = ("@graph", "itemlistelement", "item", "mainentity", "itemoffered")
_ASPECTS = (
    "brand",
    "manufacturer",
    "model",
    "color",
    "material",
    "pattern",
    "size",
    "width",
    "height",
    "depth",
    "weight",
)
_UNIT_CODES = {
    "CMT": "cm",
    "MMT": "mm",
    "MTR": "m",
    "INH": "in",
    "KGM": "kg",
    "GRM": "g",
    "LBR": "lb",
    "LTR": "l",
}


class SchemaOrg(Layout):
    name = "schema.org products"
    titles, ids, categories = ("name",), ("productgroupid", "sku", "productid", "@id", "url"), ("category",)
    aspects: ClassVar = {name: name.capitalize() for name in _ASPECTS} | {
        "mpn": "MPN",
        "countryoforigin": "Country of origin",
    }
    composite = "additionalproperty|hasvariant"

    def __init__(self, columns: Columns) -> None:
        super().__init__(columns)
        self._names: dict[str, str] = {}

    @classmethod
    def recognises(cls, names: set[str]) -> bool:
        return "@type" in names or "@context" in names

    def parts(self, row: Row) -> Iterator[Part]:
        """A page's markup also has breadcrumbs, reviews and the like, which are passed over."""
        waiting = [row]
        for node in waiting:
            if not any(
                kind.rpartition("/")[2].rpartition(":")[2] in _PRODUCTS for kind in _plain(node.get("@type"))
            ):
                self._names[_REFERENCE + self.text(node, "@id")] = self.text(node, "name")
                waiting += [_nested(node, held) for name in _HOLDERS for held in objects_in(node.get(name))]
                continue
            listing = self.listing(node)
            parent = next(iter(objects_in(node.get("isvariantof"))), {})
            group = node.get("inproductgroupwithid") or parent.get("productGroupID") or parent.get("@id")
            if group:
                yield Part(replace(listing, id=str(group)), str(group))
            else:
                yield Part(
                    listing,
                    members=[self.text(node, name) for name in ("productgroupid", "@id") if node.get(name)],
                )

    def text(self, row: Row, *names: str) -> str:
        return next(iter(_plain(row.get(*names))), "")

    def values_in(self, column: str, cell: Any) -> Any:
        return _plain(cell)

    def more_aspects(self, row: Row) -> Pairs:
        variants = [_nested(row, variant) for variant in objects_in(row.get("hasvariant"))]
        for product in (row, *variants):
            yield from self.plain_aspects(product) if product is not row else ()
            for detail in objects_in(product.get("additionalproperty")):
                name = as_text(detail.get("name") or detail.get("propertyID"), "a property")
                if self.takes(name):
                    yield name, _plain({**detail, "name": None})

    def whole(self, aspects: dict[str, list[str]]) -> dict[str, list[str]]:
        """A brand may be a reference to a node anywhere in the file."""
        named = {
            name: [self._names.get(value, "") if value.startswith(_REFERENCE) else value for value in values]
            for name, values in aspects.items()
        }
        return as_aspects(named)


def _nested(row: Row, held: dict[str, Any]) -> Row:
    return Row(row.source, row.line, list(held.items()))


def _plain(given: Any) -> list[str]:
    """The texts of a value, which may be a list, a named thing or a quantity."""
    texts = []
    for item in given if isinstance(given, list) else [given]:
        if not isinstance(item, dict):
            texts.append(as_text(item, "a property"))
            continue
        if item.keys() <= {"@id", "@type"}:
            texts.append(f"{_REFERENCE}{item.get('@id')}")
        unit = item.get("unitText") or _UNIT_CODES.get(str(item.get("unitCode")), "")
        value = next((item[name] for name in ("value", "@value", "name") if item.get(name) is not None), None)
        values = (as_text(one, "a property") for one in (value if isinstance(value, list) else [value]))
        texts += [f"{text} {unit}".strip() for text in values if text]
    return [unescape(text) for text in texts if text]
