"""A shelf is a folder with one category's listings, as they were read. Curation never changes it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pyarrow
import pyarrow.parquet

from kgrag.errors import BadRow
from kgrag.inventory.arrivals import ARRIVING, SCHEMA
from kgrag.inventory.database import database
from kgrag.inventory.listings import Listing, as_aspects
from kgrag.ontology.iris import name_key
from kgrag.storage import checksums
from kgrag.storage.manifest import Shelf
from kgrag.text.keys import tidy

LISTINGS = "listings.parquet"
BATCH = 10_000

_REPEATED = """SELECT position, source, line, id, last(source || ':' || line) OVER same_id AS successor
               FROM arrived WHERE id IS NOT NULL
               WINDOW same_id AS (PARTITION BY id ORDER BY position
                                  ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING)
               QUALIFY successor IS NOT NULL"""
_FATES = """SELECT held.listing, arrived.position,
                   held.category = arrived.category AND held.title = arrived.title
                       AND list_sort(held.aspects) = list_sort(arrived.aspects) AS is_same
            FROM held JOIN arrived USING (id)"""
_TALLY = """SELECT (SELECT count(*) FROM arrived) - count(*),
                   count(*) FILTER (NOT is_same), count(*) FILTER (is_same) FROM fates"""
# A replaced listing keeps its place, and new ones go to the end.
_RESULT = """SELECT * EXCLUDE (listing) FROM (
                 SELECT *, NULL AS position FROM held WHERE listing NOT IN (SELECT listing FROM fates)
                 UNION ALL BY NAME
                 SELECT arrived.*, listing FROM arrived LEFT JOIN fates USING (position))
             ORDER BY listing NULLS LAST, position"""
_LABEL = """SELECT first(category ORDER BY listings DESC, category), CAST(sum(listings) AS BIGINT)
            FROM (SELECT category, count(*) AS listings FROM result GROUP BY category)"""


@dataclass(frozen=True)
class Shelved:
    """What became of a category's listings."""

    shelf: Shelf | None
    """None if it is empty, or if nothing changed."""
    added: int
    replaced: int
    unchanged: int
    removed: int
    repeated: list[BadRow] = field(default_factory=list)

    @property
    def changed(self) -> int:
        return self.added + self.replaced + self.removed


def shelve(folder: Path, arrivals: Sequence[Path], before: Path | None, leaving: Sequence[str]) -> Shelved:
    """Make a shelf of an earlier one, less the ids that are leaving, with the arrivals in it by id.

    Of several arrivals with one id, the last stands.
    """
    with database(folder.parent) as db:
        db.register("incoming", _stream(arrivals, ARRIVING))
        db.register("shelved", numbered([before] if before else []))
        db.register("leaving", pyarrow.table({"id": pyarrow.array(leaving, pyarrow.string())}))
        db.execute("CREATE TABLE arrived AS FROM incoming; CREATE TABLE held AS FROM shelved")
        db.execute("DELETE FROM arrived WHERE id IN (FROM leaving)")
        [(removed,)] = db.execute("DELETE FROM held WHERE id IN (FROM leaving)").fetchall()
        db.execute(f"CREATE TABLE repeated AS {_REPEATED}")
        db.execute("DELETE FROM arrived WHERE position IN (SELECT position FROM repeated)")
        db.execute(f"CREATE TABLE fates AS {_FATES}")
        [(added, replaced, unchanged)] = db.execute(_TALLY).fetchall()
        repeated = [
            BadRow(source, line, f'is replaced by {successor}, which has the same id "{id}"')
            for _, source, line, id, successor in db.execute("FROM repeated ORDER BY position").fetchall()
        ]
        shelf = _write(db, folder) if added or replaced or removed else None
    return Shelved(shelf, added, replaced, unchanged, removed, repeated)


def _write(db: duckdb.DuckDBPyConnection, folder: Path) -> Shelf | None:
    db.execute(f"CREATE TABLE result AS {_RESULT}")
    [(label, listings)] = db.execute(_LABEL).fetchall()
    if not listings:
        return None
    folder.mkdir()
    with (
        (folder / LISTINGS).open("wb") as file,
        pyarrow.parquet.ParquetWriter(file, SCHEMA, compression="zstd") as writer,
    ):
        for batch in db.sql(f"SELECT {', '.join(SCHEMA.names)} FROM result").to_arrow_reader(BATCH):
            writer.write_batch(batch.cast(SCHEMA))
    checksums.seal(folder)
    return Shelf(name_key(label), tidy(label), listings, checksums.recorded(folder)[LISTINGS])


def numbered(shelves: Sequence[Path], columns: Sequence[str] = SCHEMA.names) -> Any:
    """A stream of these shelves' listings, numbered from zero in a column `listing`."""
    for shelf in shelves:
        checksums.check(shelf)
    schema = pyarrow.schema([SCHEMA.field(name) for name in columns])

    def batches() -> Iterator[Any]:
        start = 0
        for batch in _stream([shelf / LISTINGS for shelf in shelves], schema):
            yield batch.append_column("listing", pyarrow.array(np.arange(start, start := start + len(batch))))

    return pyarrow.RecordBatchReader.from_batches(
        schema.append(pyarrow.field("listing", pyarrow.int64())), batches()
    )


def ids_in(files: Mapping[str, Sequence[Path]]) -> Any:
    """A stream of the ids in these files, each after the folder that its file is listed under."""
    schema = pyarrow.schema({"folder": pyarrow.string(), "id": pyarrow.string()})
    batches = (
        pyarrow.record_batch([pyarrow.repeat(folder, len(batch)), batch["id"]], schema=schema)
        for folder, paths in files.items()
        for batch in _stream(paths, schema.remove(0))
    )
    return pyarrow.RecordBatchReader.from_batches(schema, batches)


def shelved_listings(shelf: Path) -> Iterator[Listing]:
    for batch in numbered([shelf]):
        for record in batch.drop_columns("listing").to_pylist():
            aspects = as_aspects([(cell["name"], cell["value"]) for cell in record.pop("aspects")])
            yield Listing(aspects=aspects, **record)


def _stream(files: Sequence[Path], schema: Any) -> Any:
    def batches() -> Iterator[Any]:
        for path in files:
            with path.open("rb") as file:
                batches_of_file = pyarrow.parquet.ParquetFile(file).iter_batches(
                    BATCH, columns=schema.names, use_threads=False
                )
                yield from (batch.cast(schema) for batch in batches_of_file)

    return pyarrow.RecordBatchReader.from_batches(schema, batches())
