"""Parquet files, and the tables and records that a Python program holds."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow
import pyarrow.parquet

from kgrag.errors import BadRow, InputError
from kgrag.inventory.rows import Patch, Row

BATCH = 2_048


class ParquetFile:
    def __init__(self, path: Path, source: str) -> None:
        self._path, self._source = path, source

    def rows(self) -> Iterator[Row | BadRow]:
        with self._opened() as file:
            yield from _rows(self._source, _records(file.iter_batches(BATCH)))

    def write(self, output: Path, patch: Callable[[Row], Patch]) -> None:
        def patched(number: int, record: dict[str, Any]) -> list[dict[str, Any]]:
            change = patch(Row(self._source, number, list(record.items())))
            return [record | change.cells, *change.rows]

        with self._opened() as file:
            schema = file.schema_arrow
            for row in self.rows():
                change = patch(row) if isinstance(row, Row) else Patch()
                for name, value in chain(*(cells.items() for cells in (change.cells, *change.rows))):
                    schema = _with_room(schema, name, value)
            done = 0
            with pyarrow.parquet.ParquetWriter(output, schema) as writer:
                for batch in file.iter_batches(BATCH):
                    records = [
                        new
                        for at, record in enumerate(batch.to_pylist(), done + 1)
                        for new in patched(at, record)
                    ]
                    columns = [
                        [_fitted(record.get(field.name), field.type) for record in records]
                        for field in schema
                    ]
                    writer.write_table(pyarrow.table(columns, schema=schema))
                    done += len(batch)

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        try:
            with self._path.open("rb") as file:
                yield pyarrow.parquet.ParquetFile(file)
        except (OSError, pyarrow.ArrowException) as error:
            raise InputError(f"Cannot use {self._source} as Parquet: {error}") from error


class InMemory:
    """A pandas, Polars or Arrow table, or an iterable of mappings."""

    def __init__(self, table: Any, source: str) -> None:
        self._table, self._source = table, source

    def rows(self) -> Iterator[Row | BadRow]:
        table = self._table
        if hasattr(table, "itertuples"):  # pandas lets a column mix types, which Arrow would refuse
            table = table.reset_index() if any(table.index.names) else table
            cells = table.astype(object).where(table.notna(), None).itertuples(index=False, name=None)
            return _rows(self._source, (dict(zip(table.columns, values, strict=True)) for values in cells))
        return _rows(
            self._source, _records(pyarrow.RecordBatchReader.from_stream(table)) if is_table(table) else table
        )


def is_table(given: Any) -> bool:
    return hasattr(given, "__arrow_c_stream__") or hasattr(given, "itertuples")


def _records(batches: Iterable[Any]) -> Iterator[dict[str, Any]]:
    for batch in batches:
        # As a double, a single's 6.1 would be 6.099999904632568.
        columns = [
            column.cast(pyarrow.string()) if column.type == pyarrow.float32() else column
            for column in batch.columns
        ]
        for start in range(0, len(batch), BATCH):
            yield from pyarrow.record_batch(columns, batch.schema.names).slice(start, BATCH).to_pylist()


def _rows(source: str, records: Iterable[Any]) -> Iterator[Row | BadRow]:
    for number, record in enumerate(records, 1):
        if isinstance(record, Mapping):
            fields = [
                (str(name), value.tolist() if hasattr(value, "tolist") else value)
                for name, value in record.items()
            ]
            yield Row(source, number, fields)
        else:
            yield BadRow(source, number, f"is a {type(record).__name__}, not a mapping of names to values")


def _with_room(schema: Any, name: str, value: Any) -> Any:
    """The schema, with the column or the fields of a struct that a value needs."""
    if name not in schema.names:
        return schema.append(pyarrow.field(name, pyarrow.string()))
    at, kind = schema.get_field_index(name), schema.field(name).type
    if pyarrow.types.is_null(kind):
        kind = (
            pyarrow.map_(pyarrow.string(), pyarrow.list_(pyarrow.string()))
            if isinstance(value, dict)
            else pyarrow.string()
        )
    elif pyarrow.types.is_struct(kind):
        kind = pyarrow.struct(_widened(pyarrow.schema(list(kind)), value))
    return schema.set(at, schema.field(at).with_type(kind))


def _widened(schema: Any, values: dict[str, Any]) -> Any:
    for name, value in values.items():
        schema = _with_room(schema, name, value)
    return schema


def _fitted(value: Any, kind: Any) -> Any:
    """A value in a column's type. Only what was added can need it."""
    if isinstance(value, dict) and pyarrow.types.is_struct(kind):
        return {field.name: _fitted(value.get(field.name), field.type) for field in kind}
    if isinstance(value, dict) and pyarrow.types.is_map(kind):
        return [(name, _fitted(item, kind.item_type)) for name, item in value.items()]
    if hasattr(kind, "value_field") and value is not None:
        return [_fitted(item, kind.value_type) for item in (value if isinstance(value, list) else [value])]
    value = ", ".join(value) if isinstance(value, list) and not pyarrow.types.is_nested(kind) else value
    if isinstance(value, str) and pyarrow.types.is_primitive(kind):
        return pyarrow.scalar({"Yes": "true", "No": "false"}.get(value, value)).cast(kind).as_py()
    return value
