"""Shopify's product CSV, under its older and its current headers."""

import re
from collections.abc import Iterator
from typing import Any, ClassVar

from kgrag.errors import InputError
from kgrag.inventory.layouts.layout import Layout, Pairs, Part, split
from kgrag.inventory.layouts.names import is_aspect_name
from kgrag.inventory.rows import Row, field_name
from kgrag.text.keys import key
from kgrag.text.tokens import fold

OPTION = "\0option"
"""Starts the names under which options are held until all a product's rows are read."""
_METAFIELD = re.compile(r"(?i)\s*(.*?)\s*\(product\.metafields\.([^.)]+)\.([^)]+)\)\s*")
# Shopify's own apps keep reviews, search boosts and Google's flags in these.
_APP_NAMESPACE = re.compile(r"reviews|seo|global|shopify--.*|mm-google-shopping|mc-facebook")
_GOOGLE = {"gender": "Gender", "age group": "Age group", "condition": "Condition", "mpn": "MPN"}
_GOOGLE["manufacturer part number (mpn)"] = "MPN"


class Shopify(Layout):
    name = "a Shopify product CSV"
    ids = ("handle", "url handle")
    categories = (
        "type",
        "custom product type",
        "product category",
        "standardized product type",
        "google shopping / google product category",
    )
    aspects: ClassVar = {"vendor": "Brand", "tags": "Tags"} | {
        f"google shopping / {c}": a for c, a in _GOOGLE.items()
    }
    composite = r"option\d (name|value)"
    is_writable = True

    @classmethod
    def recognises(cls, names: set[str]) -> bool:
        signs = {"option1 name", "option1 value", "body (html)", "variant sku", "variant price", "vendor"}
        return "url handle" in names or ("handle" in names and not signs.isdisjoint(names))

    def parts(self, row: Row) -> Iterator[Part]:
        listing = self.listing(row)
        if not listing.id and not listing.title:
            raise InputError("has neither a handle nor a title")
        yield Part(listing, self.text(row, *Shopify.ids) or None, is_head=bool(listing.title))

    def aspect_of(self, column: str) -> str | None:
        if (field := _METAFIELD.fullmatch(column)) and not _APP_NAMESPACE.fullmatch(field[2].lower()):
            name = field[1] or field[3]
            return name if is_aspect_name(name) else None
        return super().aspect_of(column)

    def values_in(self, column: str, cell: Any) -> Any:
        if field_name(column) == "tags":
            return split(cell, ",")
        if _METAFIELD.fullmatch(column):  # references, links and rich text are no values
            return [
                item
                for item in re.split(r"[;\n]", str(cell))
                if not re.match(r"\s*(gid:|https?:|[{<])", item)
            ]
        return cell

    def more_aspects(self, row: Row) -> Pairs:
        """Only a product's first row names its options, so later rows give them by number."""
        for number in (1, 2, 3):
            name, value = self.text(row, f"option{number} name"), self.text(row, f"option{number} value")
            if name:
                self.varying.add(key(name))
            yield f"{OPTION}{number}", value if value.casefold() != "default title" else ""
            yield f"{OPTION}{number}=", name

    def whole(self, aspects: dict[str, list[str]]) -> dict[str, list[str]]:
        named = {name: values for name, values in aspects.items() if not name.startswith(OPTION)}
        for number in (1, 2, 3):
            (name, *_), values = aspects.get(f"{OPTION}{number}=", [""]), aspects.get(f"{OPTION}{number}")
            if values and name and name.casefold() != "title" and field_name(name) not in self.ignored:
                named[name] = [*named.get(name, ()), *values]
        return named

    def column_for(self, row: Row, aspect: str) -> str | None:
        return None if key(aspect) == "tags" else super().column_for(row, aspect)

    def new_column(self, aspect: str) -> str | None:
        if key(aspect) == "brand":
            return "Vendor"
        handle = _handle(aspect, "_")
        return (
            f"{aspect} (product.metafields.custom.{handle})" if len(handle) > 1 and handle.isascii() else None
        )

    def cell(self, column: str, values: list[str]) -> Any:
        """Shopify's own metafields take the handles of their entries."""
        is_standard = (field := _METAFIELD.fullmatch(column)) and field[2] == "shopify"
        return "; ".join(_handle(value, "-") if is_standard else value for value in values)


def _handle(name: str, joiner: str) -> str:
    return joiner.join(re.findall(r"[^\W_]+", fold(name.replace(" ", "_"))))
