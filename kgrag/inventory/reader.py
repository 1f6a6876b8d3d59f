"""Reads one table's listings, in whichever layout it has."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from kgrag.errors import BadRow, InputError, unknown_name
from kgrag.inventory.formats.feed import Feed
from kgrag.inventory.grouping import grouped
from kgrag.inventory.layouts.ebay import EbayBrowse, EbayFile
from kgrag.inventory.layouts.google import GoogleMerchant
from kgrag.inventory.layouts.layout import Layout, Part
from kgrag.inventory.layouts.magento import Magento
from kgrag.inventory.layouts.schema_org import SchemaOrg
from kgrag.inventory.layouts.shopify import Shopify
from kgrag.inventory.layouts.tables import TITLES, VALUES, Long, Wide
from kgrag.inventory.layouts.woocommerce import WooCommerce
from kgrag.inventory.listings import Listing, checked
from kgrag.inventory.rows import Row, Table, field_name
from kgrag.settings import Columns

PLATFORMS: dict[str, type[Layout]] = {
    "schema.org": SchemaOrg,
    "ebay-browse": EbayBrowse,
    "shopify": Shopify,
    "woocommerce": WooCommerce,
    "magento": Magento,
    "ebay": EbayFile,
    "google": GoogleMerchant,
}
MOST_NAMED = 12


def header_names(columns: Columns) -> list[str]:
    """A header has one of these."""
    named = [field_name(name) for name in (columns.title, columns.value) if name]
    if columns.title and not columns.are_hints:
        return named
    return [*TITLES, *VALUES, *Shopify.ids, *named]


class ListingReader:
    """`constants` are fields for every row, such as those in the name of a partition's folder."""

    def __init__(
        self, table: Table, source: str, columns: Columns, constants: Sequence[tuple[str, Any]] = ()
    ) -> None:
        self.table, self.source, self._columns, self._constants = table, source, columns, list(constants)
        self.layout: Layout | None = None
        """Known once the first row is read."""

    def listings(self) -> Iterator[Listing | BadRow]:
        """In their places, the rows that are not listings."""
        rows = self.table.rows()
        for first in rows:
            if isinstance(first, Row):
                break
            yield first
        else:
            return
        self.layout = layout = self.layout or self._layout_of(first)
        parts = self._parts(layout, chain([first], rows))
        ungrouped = (part.listing if isinstance(part, Part) else part for part in parts)
        for found in grouped(parts) if layout.is_grouped else ungrouped:
            if isinstance(found, Listing):
                found = checked(replace(found, aspects=layout.whole(found.aspects)))
            yield found
        layout.check_named_columns(self.source)

    def peek(self) -> Layout:
        """The layout, ahead of reading."""
        first = next((row for row in self.table.rows() if isinstance(row, Row)), None)
        if first is None:
            cause = next(
                (f"The first bad row is {row}." for row in self.table.rows()), "Only a header is there."
            )
            raise InputError(f"There are no listings in {self.source}. {cause}")
        self.layout = self._layout_of(first)
        return self.layout

    def describe(self) -> str:
        """What it was taken for, and which columns became what."""
        layout = self.layout
        if layout is None:
            return "has no rows."
        spelled = {field_name(column): column for column in layout.seen}
        roles = {
            role: [spelled[name] for name in names if name in spelled]
            for role, names in (("Title", layout.titles), ("Id", layout.ids), ("Category", layout.categories))
        }
        aspects = {c: a for c, a in layout.seen.items() if a or re.fullmatch(layout.composite, field_name(c))}
        unused = [
            column for column in layout.seen if column and column not in {*aspects, *chain(*roles.values())}
        ]
        unused += [name for name, is_taken in layout.named.items() if not is_taken]
        said = [f"{role}: {', else '.join(names) or 'none'}" for role, names in roles.items()]
        named = [
            column if not aspect or aspect.casefold() in column.casefold() else f"{column} as {aspect}"
            for column, aspect in aspects.items()
        ]
        return (
            f"read as {layout.name}. {'. '.join(said)}. Aspects: {_some(named)}. Not used: {_some(unused)}."
        )

    def _layout_of(self, first: Row) -> Layout:
        columns, names = self._columns, {field_name(name) for name, _ in first.fields}
        if columns.platform not in (None, "table", *PLATFORMS):
            raise unknown_name("kgrag", "platform", columns.platform or "", ["table", *PLATFORMS])
        if isinstance(self.table, Feed):
            return GoogleMerchant(columns)
        if columns.platform in PLATFORMS:
            return PLATFORMS[columns.platform](columns)
        for platform in PLATFORMS.values():
            if not columns.platform and "aspects" not in names and platform.recognises(names):
                return platform(columns)
        first = self._with_constants(first)
        pair = Long.columns_in(first, columns)
        return Long(columns, first, *pair) if pair else Wide(columns, first)

    def _parts(self, layout: Layout, rows: Iterator[Row | BadRow]) -> Iterator[Part | BadRow]:
        for row in rows:
            if isinstance(row, BadRow):
                yield row
                continue
            try:
                yield from list(layout.parts(self._with_constants(row)))
            except InputError as error:
                yield BadRow(row.source, row.line, str(error))

    def _with_constants(self, row: Row) -> Row:
        return replace(row, fields=row.fields + self._constants) if self._constants else row


def _some(names: list[str]) -> str:
    more = f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + more or "none"
