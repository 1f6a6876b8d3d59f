"""What all layouts share. A platform's own says only where it differs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from kgrag.errors import unknown_name
from kgrag.inventory.layouts.names import is_aspect_name
from kgrag.inventory.listings import Listing, as_aspects, as_text
from kgrag.inventory.rows import Patch, Row, field_name
from kgrag.settings import Columns
from kgrag.text.keys import key, without_point_zero

CATEGORY = "(category)"
"""Stands in place of an aspect's name, in an addition that gives the product's type."""
Additions = dict[str, list[str]]
Pairs = Iterable[tuple[str, Any]]


@dataclass(frozen=True)
class Part:
    """What one row says of a product."""

    listing: Listing
    group: str | None = None
    """Rows with one group are one product."""
    members: Sequence[str] = ()
    """Other groups that belong to this row's."""
    is_head: bool = True


class Layout:
    """Reads the rows of one file. Column names are given as `field_name` gives them, the likeliest first."""

    name: ClassVar[str]
    titles: tuple[str, ...] = ("title",)
    ids: tuple[str, ...] = ("id",)
    categories: tuple[str, ...] = ()
    aspects: ClassVar[dict[str, str]] = {}
    """The aspect that each of the platform's own columns gives."""
    composite = "$^"
    """A pattern for the columns that `more_aspects` reads."""
    is_grouped: ClassVar[bool] = True
    is_writable: ClassVar[bool] = False

    def __init__(self, columns: Columns) -> None:
        def named(column: str | None, usual: tuple[str, ...]) -> tuple[str, ...]:
            return (field_name(column), *usual * columns.are_hints) if column else usual

        self.titles, self.ids = named(columns.title, self.titles), named(columns.id, self.ids)
        self.categories = named(columns.category, self.categories)
        self._columns = columns
        self._forced, self.ignored = (
            set(map(field_name, names)) for names in (columns.aspects, columns.ignore)
        )
        self.seen: dict[str, str | None] = {}
        """Every column so far, with the aspect that it gives."""
        self.named: dict[str, bool] = {}
        """The same of attributes that cells name."""
        self.varying: set[str] = set()
        """The keys of the aspects that tell a product's variants apart."""

    @classmethod
    def recognises(cls, names: set[str]) -> bool:
        raise NotImplementedError

    def parts(self, row: Row) -> Iterator[Part]:
        yield Part(self.listing(row))

    def listing(self, row: Row) -> Listing:
        aspects = as_aspects([*self.plain_aspects(row), *self.more_aspects(row)])
        kept = {name: values for name, values in aspects.items() if field_name(name) not in self.ignored}
        title, id = self.text(row, *self.titles), without_point_zero(self.text(row, *self.ids))
        return Listing(title, kept, self.category(row), id or None, row.source, row.line)

    def text(self, row: Row, *names: str) -> str:
        return as_text(row.get(*names), names[0] if names else "")

    def category(self, row: Row) -> str:
        """The last step of a path such as "Clothing > Hoodies"."""
        name = self.text(row, *self.categories).rpartition(">")[2].strip()
        return "" if name.casefold() == "uncategorized" else name

    def aspect_of(self, column: str) -> str | None:
        return self.aspects.get(field_name(column))

    def values_in(self, column: str, cell: Any) -> Any:
        return cell

    def more_aspects(self, row: Row) -> Pairs:
        return ()

    def takes(self, name: str) -> bool:
        """Whether an attribute that is named in a cell, and not by a column, is an aspect."""
        is_taken = field_name(name) in self._forced or (
            is_aspect_name(name) and field_name(name) not in self.ignored
        )
        self.named[name] = is_taken
        return is_taken

    def whole(self, aspects: dict[str, list[str]]) -> dict[str, list[str]]:
        """A product's aspects, from those of all its rows."""
        return aspects

    def patch(self, row: Row, additions: Additions) -> Patch:
        """Put each addition into its aspect's empty cell, or into a new column. Some may find no place."""
        cells = {}
        for aspect, values in additions.items():
            column = row.column(*self.categories[:1]) if aspect == CATEGORY else self.column_for(row, aspect)
            is_ignored = not self.ignored.isdisjoint(map(field_name, (aspect, column or "")))
            if column and not is_ignored and row.get(field_name(column)) is None:
                cells[column] = self.cell(column, values)
        return Patch(cells)

    def column_for(self, row: Row, aspect: str) -> str | None:
        named = (
            name
            for name, _ in row.fields
            if (given := self._aspect_in(name)) and key(aspect) in (key(given), key(name))
        )
        return next(named, None) or self.new_column(aspect)

    def new_column(self, aspect: str) -> str | None:
        return None

    def cell(self, column: str, values: list[str]) -> Any:
        return values[0] if len(values) == 1 else values

    def check_named_columns(self, source: str) -> None:
        """Call it once all is read. A misspelt option must not pass for an empty column."""
        options, have = self._columns, set(map(field_name, [*self.seen, *self.named]))
        for name in filter(
            None,
            (options.title, options.id, options.category, options.attribute, options.value, *options.aspects),
        ):
            if field_name(name) not in have and not options.are_hints:
                raise unknown_name(source, "column", name, self.seen)

    def plain_aspects(self, row: Row) -> Pairs:
        for column, cell in row.fields:
            if (aspect := self._aspect_in(column)) is not None and cell not in ("", None):
                yield aspect, self.values_in(column, cell)

    def _aspect_in(self, column: str) -> str | None:
        if column not in self.seen:
            name = field_name(column)
            is_other = name in (*self.ignored, *self.titles, *self.ids, *self.categories)
            self.seen[column] = (
                column if name in self._forced else None if is_other else self.aspect_of(column)
            )
        return self.seen[column]


def split(cell: Any, separator: str) -> list[str]:
    return as_text(cell, "a list").split(separator)
