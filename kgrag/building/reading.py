"""The job that reads one source into the folder of arrivals."""

from collections.abc import Callable, Iterator
from pathlib import Path

from kgrag.errors import BadRow
from kgrag.inventory.arrivals import spool
from kgrag.inventory.listings import Listing
from kgrag.inventory.sources import Source

_ROWS_A_SOURCE = 1 << 40


def read_source(
    source: Source,
    number: int,
    folder: Path,
    needs_ids: bool,
    skip: Callable[[BadRow], None] | None = None,
    advance: Callable[[int], None] | None = None,
) -> tuple[str, list[BadRow]]:
    """What the source was read as, and the bad rows, unless `skip` takes them as they come."""
    reader, bad = source.reader(), list[BadRow]()

    def listings() -> Iterator[Listing]:
        for count, row in enumerate(reader.listings(), 1):
            if isinstance(row, Listing) and needs_ids and not row.id:
                row = BadRow(row.source, row.line, "has no id, so an update cannot tell what it replaces")
            if isinstance(row, Listing):
                yield row
            else:
                (skip or bad.append)(row)
            if advance and count % 1000 == 0:
                advance(1000)

    spool(enumerate(listings(), number * _ROWS_A_SOURCE), folder)
    return reader.describe(), bad
