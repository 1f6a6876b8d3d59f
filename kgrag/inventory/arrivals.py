"""Sorts incoming listings into scratch Parquet files, with a folder for each category."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any
from uuid import uuid4

import pyarrow
import pyarrow.parquet

from kgrag.inventory.listings import Listing
from kgrag.ontology.iris import digest, name_key

HELD = 50_000
"""Listings in memory at a time."""
SCHEMA = pyarrow.schema(
    {
        "id": pyarrow.string(),
        "category": pyarrow.string(),
        "title": pyarrow.string(),
        "aspects": pyarrow.list_(pyarrow.struct({"name": pyarrow.string(), "value": pyarrow.string()})),
        "source": pyarrow.string(),
        "line": pyarrow.int64(),
    }
)
ARRIVING = SCHEMA.append(pyarrow.field("position", pyarrow.int64()))


def folder_name(category: str) -> str:
    return digest(name_key(category))


def spool(listings: Iterable[tuple[int, Listing]], folder: Path) -> None:
    """Each listing comes after its position in the input. Many processes may spool into one folder."""
    remaining = iter(listings)
    while True:
        by_category: dict[str, list[tuple[Any, ...]]] = defaultdict(list)
        for position, listing in islice(remaining, HELD):
            cells = [(name, value) for name, values in listing.aspects.items() for value in values]
            by_category[listing.category].append(
                (listing.id, listing.category, listing.title, cells, listing.source, listing.line, position)
            )
        if not by_category:
            return
        for category, rows in by_category.items():
            (folder / folder_name(category)).mkdir(exist_ok=True)
            table = pyarrow.table(list(zip(*rows, strict=True)), schema=ARRIVING)
            # Named at last, so that a Spark task that is killed and run again leaves no half of a file.
            part = folder / folder_name(category) / f"{rows[0][-1]}.parquet"
            pyarrow.parquet.write_table(table, unfinished := folder / f".{uuid4().hex}")
            unfinished.replace(part)
