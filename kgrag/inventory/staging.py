"""Writes the listings, as they were read, into one Parquet file for each category."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pyarrow
import pyarrow.parquet

from kgrag.errors import BadRow
from kgrag.inventory.listings import Listing, as_aspects
from kgrag.ontology.iris import digest
from kgrag.text.keys import key, tidy

LISTINGS = "listings.parquet"
BATCH = 10_000
_SCHEMA = pyarrow.schema(
    {
        "position": pyarrow.int64(),
        "category_key": pyarrow.string(),
        "id": pyarrow.string(),
        "category": pyarrow.string(),
        "title": pyarrow.string(),
        "aspects": pyarrow.list_(pyarrow.struct({"name": pyarrow.string(), "value": pyarrow.string()})),
        "source": pyarrow.string(),
        "line": pyarrow.int64(),
    }
)


@dataclass(frozen=True)
class StagedCategory:
    """A category whose listings are in its folder."""

    label: str
    key: str
    listings: int
    folder: Path


@contextmanager
def database(beside: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    """A DuckDB connection that spills into a scratch folder inside `beside`."""
    with TemporaryDirectory(dir=beside) as spill, duckdb.connect(config={"temp_directory": spill}) as db:
        db.execute("SET enable_progress_bar = false")
        yield db


def stage(listings: Iterable[Listing], parent: Path, skip: Callable[[BadRow], None]) -> list[StagedCategory]:
    """Give each category a folder under `parent`, largest first. Of its rows with one id, the last stands."""
    parent.mkdir()
    with database(parent) as db, (parent / LISTINGS).open("wb+") as scratch:
        _write(listings, scratch)
        scratch.seek(0)
        file = pyarrow.parquet.ParquetFile(scratch)
        db.register("arrived", pyarrow.RecordBatchReader.from_batches(_SCHEMA, file.iter_batches(BATCH)))
        db.execute("CREATE TABLE listings AS SELECT * FROM arrived ORDER BY category_key, position")
        for row in _drop_replaced(db):
            skip(row)
        categories = [_split_off(db, parent, *category) for category in _categories(db)]
    (parent / LISTINGS).unlink()
    return categories


def _write(listings: Iterable[Listing], file: object) -> None:
    records = (
        {
            **vars(listing),
            "position": position,
            "category_key": key(listing.category),
            "aspects": [(name, value) for name, values in listing.aspects.items() for value in values],
        }
        for position, listing in enumerate(listings)
    )
    with pyarrow.parquet.ParquetWriter(file, _SCHEMA) as writer:
        while batch := list(islice(records, BATCH)):
            writer.write_table(pyarrow.Table.from_pylist(batch, _SCHEMA))


def _drop_replaced(db: duckdb.DuckDBPyConnection) -> list[BadRow]:
    db.execute(
        """CREATE TABLE replaced AS
           SELECT position, source, line, id, last(source || ':' || line) OVER same_id AS successor
           FROM listings WHERE id IS NOT NULL
           WINDOW same_id AS (PARTITION BY category_key, id ORDER BY position
                              ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING)
           QUALIFY successor IS NOT NULL"""
    )
    db.execute("DELETE FROM listings WHERE position IN (SELECT position FROM replaced)")
    rows = db.execute("SELECT source, line, id, successor FROM replaced ORDER BY position").fetchall()
    return [
        BadRow(source, line, f'is replaced by {at}, which has the same id "{id}"')
        for source, line, id, at in rows
    ]


def _categories(db: duckdb.DuckDBPyConnection) -> list[tuple[str, str, int]]:
    return db.execute(
        """SELECT first(category ORDER BY listings DESC, category), category_key, sum(listings) AS size
           FROM (SELECT category_key, category, count(*) AS listings FROM listings GROUP BY ALL)
           GROUP BY category_key ORDER BY size DESC, category_key"""
    ).fetchall()


def _split_off(
    db: duckdb.DuckDBPyConnection, parent: Path, label: str, key: str, size: int
) -> StagedCategory:
    folder = parent / digest(key)
    folder.mkdir()
    rows = db.sql(
        """SELECT (row_number() OVER (ORDER BY position) - 1)::INTEGER AS listing,
                  * EXCLUDE (position, category_key)
           FROM listings WHERE category_key = ? ORDER BY position""",
        params=[key],
    ).to_arrow_reader(BATCH)
    with pyarrow.parquet.ParquetWriter(folder / LISTINGS, rows.schema, compression="zstd") as writer:
        for batch in rows:
            writer.write_batch(batch)
    return StagedCategory(tidy(label), key, size, folder)


def staged_listings(path: Path) -> Iterator[Listing]:
    """The listings of one category's file, as they were first read."""
    for batch in pyarrow.parquet.ParquetFile(path).iter_batches(BATCH):
        for record in batch.to_pylist():
            del record["listing"]
            aspects = as_aspects([(cell["name"], cell["value"]) for cell in record.pop("aspects")])
            yield Listing(aspects=aspects, **record)
