"""What every format of file gives and takes: rows of named fields, and patches to them."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from kgrag.errors import BadRow


@dataclass(frozen=True)
class Row:
    """A row's fields in order, repeated names included. Where a file has no lines, `line` counts rows."""

    source: str
    line: int
    fields: list[tuple[str, Any]]

    def get(self, *names: str) -> Any:
        """The first of these fields that is not empty. Give them as `field_name` does."""
        return next((self._filled[name] for name in names if name in self._filled), None)

    def column(self, *names: str) -> str | None:
        """The first of these fields that the row has, as it spells it."""
        spelled = {field_name(name): name for name, _ in reversed(self.fields)}
        return next((spelled[name] for name in names if name in spelled), None)

    @cached_property
    def _filled(self) -> dict[str, Any]:
        return {field_name(name): value for name, value in reversed(self.fields) if not is_empty(value)}


@dataclass(frozen=True)
class Patch:
    """What to add to a row. A column that the file lacks is appended."""

    cells: dict[str, Any] = field(default_factory=dict)
    rows: list[dict[str, Any]] = field(default_factory=list)
    """New rows, to follow it."""

    def __bool__(self) -> bool:
        return bool(self.cells or self.rows)


class Table(Protocol):
    def rows(self) -> Iterator[Row | BadRow]:
        """One bad row never stops the rest."""


@runtime_checkable
class WritableTable(Table, Protocol):
    def write(self, output: Path, patch: Callable[[Row], Patch]) -> list[str] | None:
        """Copy the file with each row patched, and all else as it was. Returns what the user should know."""


def new_columns(rows: Iterable[Row | BadRow], patch: Callable[[Row], Patch], header: list[str]) -> list[str]:
    patches = (patch(row) for row in rows if isinstance(row, Row))
    named = dict.fromkeys(
        name for change in patches for cells in (change.cells, *change.rows) for name in cells
    )
    return [name for name in named if name not in header]


def is_empty(value: Any) -> bool:
    if isinstance(value, list):
        return all(map(is_empty, value))
    return value is None or value != value or (isinstance(value, str) and not value.strip())


@lru_cache(maxsize=1 << 12)
def field_name(name: str) -> str:
    """A column's name, for comparison with the names that kgrag knows. eBay stars the required ones."""
    return " ".join(
        unicodedata.normalize("NFKC", name).replace("_", " ").lstrip("\ufeff* ").casefold().split()
    )
