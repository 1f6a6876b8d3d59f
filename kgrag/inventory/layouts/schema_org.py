"""schema.org's Product and ProductGroup, in JSON-LD. The context is never fetched."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from html import unescape
from typing import Any, ClassVar

from kgrag.inventory.layouts.layout import Layout, Pairs, Part
from kgrag.inventory.listings import as_aspects, as_text, objects_in
from kgrag.inventory.rows import Row

_PRODUCTS = ("Product", "ProductGroup", "ProductModel", "IndividualProduct", "SomeProducts", "Vehicle", "Car")
_REFERENCE = "\0"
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

    @classmethod
    def recognises(cls, names: set[str]) -> bool:
        return "@type" in names or "@context" in names

    def parts(self, row: Row) -> Iterator[Part]:
        """A page's markup also has breadcrumbs, reviews and the like, which are passed over."""
        waiting = [row]
        for own in waiting:
            if not any(
                kind.rpartition("/")[2].rpartition(":")[2] in _PRODUCTS for kind in _plain(own.get("@type"))
            ):
                self._names[_REFERENCE + self.text(own, "@id")] = self.text(own, "name")
                waiting += [_nested(own, held) for name in _HOLDERS for held in objects_in(own.get(name))]
                continue
            listing = self.listing(own)
            parent = next(iter(objects_in(own.get("isvariantof"))), {})
            group = own.get("inproductgroupwithid") or parent.get("productGroupID") or parent.get("@id")
            if group:
                yield Part(replace(listing, id=str(group)), str(group))
            else:
                yield Part(
                    listing,
                    members=[self.text(own, name) for name in ("productgroupid", "@id") if own.get(name)],
                )

    def text(self, row: Row, *names: str) -> str:
        return next(iter(_plain(row.get(*names))), "")

    def values_in(self, column: str, cell: Any) -> Any:
        return _plain(cell)

    def more_aspects(self, row: Row) -> Pairs:
        variants = [_nested(row, variant) for variant in objects_in(row.get("hasvariant"))]
        for own in (row, *variants):
            yield from self.plain_aspects(own) if own is not row else ()
            for detail in objects_in(own.get("additionalproperty")):
                name = as_text(detail.get("name") or detail.get("propertyID"), "a property")
                if self.takes(name):
                    yield name, _plain({**detail, "name": None})

    def whole(self, aspects: dict[str, list[str]]) -> dict[str, list[str]]:
        """A brand may be a reference to a node anywhere in the file."""
        named = {
            name: [self._names.get(own, "") if own.startswith(_REFERENCE) else own for own in values]
            for name, values in aspects.items()
        }
        return as_aspects(named)

    @cached_property
    def _names(self) -> dict[str, str]:
        return {}


def _nested(row: Row, held: dict[str, Any]) -> Row:
    return Row(row.source, row.line, list(held.items()))


def _plain(given: Any) -> list[str]:
    """The texts of a value, which may be a list, a named thing or a quantity."""
    texts = []
    for own in given if isinstance(given, list) else [given]:
        if not isinstance(own, dict):
            texts.append(as_text(own, "a property"))
            continue
        if own.keys() <= {"@id", "@type"}:
            texts.append(f"{_REFERENCE}{own.get('@id')}")
        unit = own.get("unitText") or _UNIT_CODES.get(str(own.get("unitCode")), "")
        value = next((own[name] for name in ("value", "@value", "name") if own.get(name) is not None), None)
        values = (as_text(one, "a property") for one in (value if isinstance(value, list) else [value]))
        texts += [f"{text} {unit}".strip() for text in values if text]
    return [unescape(text) for text in texts if text]
