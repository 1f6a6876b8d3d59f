"""Where listings come from: files, folders of partitions, and a Python program's own tables."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from kgrag.errors import BadRow, InputError
from kgrag.inventory.files import open_table
from kgrag.inventory.formats.columnar import InMemory, is_table
from kgrag.inventory.listings import Listing
from kgrag.inventory.reader import ListingReader, header_names
from kgrag.settings import Columns
from kgrag.storage.folder import POINTER

_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True)
class Source:
    """One file, by its absolute path, or one table in memory."""

    name: str
    content: Any
    columns: Columns
    constants: tuple[tuple[str, str], ...] = ()

    def reader(self) -> ListingReader:
        if isinstance(self.content, Path):
            table = open_table(self.content, self.name, header_names(self.columns), self.columns.encoding)
        else:
            table = InMemory(self.content, self.name)
        return ListingReader(table, self.name, self.columns, self.constants)


def sources_in(given: Any, columns: Columns) -> list[Source]:
    """From a path, a table, an iterable of mappings, or a list of any of them."""
    if isinstance(given, str | os.PathLike):
        return list(_files(Path(given), columns))
    if is_table(given):
        return [Source("the table", given, columns)]
    if not isinstance(given, Iterable) or isinstance(given, Mapping | bytes):
        raise InputError(
            f"Listings come as a path, a table or an iterable of dicts, not as {type(given).__name__}."
        )
    items = iter(given)
    for first in items:
        if isinstance(first, Mapping):
            return [Source("the rows", chain([first], items), columns)]
        return [source for item in (first, *items) for source in sources_in(item, columns)]
    return []


def names_of(sources: list[Source]) -> list[str]:
    names = [source.name for source in sources]
    return names if len(names) <= 10 else [*names[:3], f"{len(names) - 3:,} more files"]


def read_listings(given: Any, columns: Columns) -> Iterator[Listing | BadRow]:
    return chain.from_iterable(source.reader().listings() for source in sources_in(given, columns))


def _files(path: Path, columns: Columns) -> Iterator[Source]:
    """In a folder, a subfolder such as category=Shoes gives its files that field."""
    if not path.is_dir():
        yield Source(str(path), path.absolute(), columns)
        return
    if (path / POINTER).exists():
        raise InputError(
            f"{path} is a graph, not listings. To learn it afresh, run: kgrag update {path} --relearn"
        )
    steps = (
        file.relative_to(path).parts for file in path.rglob("*") if file.is_file() and file.stat().st_size
    )
    found = sorted(parts for parts in steps if not any(step.startswith((".", "_")) for step in parts))
    if not found:
        raise InputError(f"The folder {path} has no files.")
    for parts in found:
        pairs = (step.split("=", 1) for step in parts[:-1] if "=" in step)
        constants = tuple(
            (unquote(name), unquote(value)) for name, value in pairs if value != _NULL_PARTITION
        )
        yield Source(str(path.joinpath(*parts)), path.joinpath(*parts).absolute(), columns, constants)
