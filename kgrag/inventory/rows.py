"""Reads JSON Lines, CSV and Parquet files as rows of named fields. One bad row never stops the rest."""

import csv
import json
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from kgrag.errors import BadRow, InputError

DELIMITERS = ",\t;|"
HEADER_WITHIN_LINES = 20
_TABLES = (".csv", ".tsv", ".txt")
SUFFIXES = (".jsonl", ".ndjson", ".json", *_TABLES, ".parquet")


@dataclass(frozen=True)
class Row:
    """A row's fields in order, repeated names included."""

    source: str
    line: int
    fields: list[tuple[str, Any]]


def read_rows(path: Path, columns: Collection[str], encoding: str | None = None) -> Iterator[Row | BadRow]:
    """The rows of a file. A table's header is the first line that has one of `columns`."""
    suffix = path.suffix.lower()
    if path.is_file() and suffix not in SUFFIXES:
        raise InputError(f"{path} has no ending that kgrag reads. Use one of {', '.join(SUFFIXES)}.")
    if suffix == ".parquet":
        return _parquet_rows(path)
    lines = _lines(path, encoding)
    return _table_rows(str(path), lines, columns) if suffix in _TABLES else _json_rows(str(path), lines)


def read_inputs(path: Path, encoding: str | None = None) -> Iterator[str | dict[str, Any] | BadRow]:
    """What a task is to answer: rows, or in a .txt file one text on each line."""
    if path.suffix.lower() != ".txt":
        rows = read_rows(path, ["title", "query"], encoding)
        yield from (row if isinstance(row, BadRow) else dict(row.fields) for row in rows)
        return
    for number, line in enumerate(_lines(path, encoding), 1):
        if line.strip():
            yield BadRow(str(path), number, cause) if (cause := _undecodable(line)) else line.strip()


def _lines(path: Path, encoding: str | None) -> Iterator[str]:
    """Undecodable bytes become lone surrogates, which spoil their own row and no other."""
    try:
        with path.open(encoding=encoding or "utf-8-sig", errors="surrogateescape", newline="") as file:
            yield from file
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
    except (LookupError, UnicodeError) as error:
        raise InputError(f"Cannot read {path} as {encoding}: {error}. Check --encoding.") from error


def field_name(name: str) -> str:
    """A column's name, for comparison with the names that kgrag knows."""
    return name.strip().casefold()


def _undecodable(text: str) -> str | None:
    try:
        text.encode()
    except UnicodeEncodeError:
        return "has bytes that are not UTF-8; name the file's encoding, as in --encoding cp1252"
    return "has zero bytes; if the file is UTF-16, add --encoding utf-16" if "\0" in text else None


def _json_rows(source: str, lines: Iterable[str]) -> Iterator[Row | BadRow]:
    decoder = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: None)
    for number, line in enumerate(lines, 1):
        if cause := _undecodable(line):
            yield BadRow(source, number, cause)
        elif line.strip():
            try:
                record = decoder.decode(line.strip())
            except json.JSONDecodeError as error:
                yield BadRow(source, number, f"is not valid JSON ({error.msg}, column {error.colno})")
            except RecursionError:
                yield BadRow(source, number, "is nested too deeply")
            else:
                if isinstance(record, dict):
                    yield Row(source, number, list(record.items()))
                else:
                    yield BadRow(source, number, "is not a JSON object; JSON Lines has one on each line")


def _parquet_rows(path: Path) -> Iterator[Row]:
    import pyarrow
    import pyarrow.parquet

    try:
        with path.open("rb") as file:
            batches = pyarrow.parquet.ParquetFile(file).iter_batches(batch_size=2048)
            for number, record in enumerate(chain.from_iterable(b.to_pylist() for b in batches), 1):
                yield Row(str(path), number, list(record.items()))
    except (OSError, pyarrow.ArrowException) as error:
        raise InputError(f"Cannot read {path} as Parquet: {error}") from error


def _table_rows(source: str, lines: Iterator[str], columns: Collection[str]) -> Iterator[Row | BadRow]:
    opening = list(islice(lines, HEADER_WITHIN_LINES))
    if not "".join(opening).strip():
        return
    above, delimiter = _find_header(source, opening, columns)
    header: list[str] = []
    for number, cells in _records(chain(opening[above:], lines), delimiter, above + 1):
        if isinstance(cells, csv.Error):
            cause = f"is not valid CSV ({cells}); look for a quote that is not closed or not doubled"
        else:
            cause = _undecodable("".join(cells)) or _misfit(cells, header) or ""
        if cause and not header:
            raise InputError(f"{source}:{number}: the header {cause}.")
        if cause or isinstance(cells, csv.Error):
            yield BadRow(source, number, cause)
        elif not header:
            header = [cell.strip() for cell in cells]
        elif any(map(str.strip, cells)) and [cell.strip() for cell in cells] != header:
            yield Row(source, number, list(zip(header, cells, strict=False)))


def _misfit(cells: list[str], header: list[str]) -> str | None:
    if header and any(map(str.strip, cells[len(header) :])):
        return f"has {len(cells)} cells and the header has {len(header)}; quote cells that hold the separator"
    return None


def _find_header(source: str, lines: list[str], columns: Collection[str]) -> tuple[int, str]:
    """How many lines stand above the header, and the delimiter that parts it."""
    for above, line in enumerate(lines):
        for delimiter in DELIMITERS:
            if any(field_name(cell.strip().strip('"')) in columns for cell in line.split(delimiter)):
                return above, delimiter
    if cause := _undecodable("".join(lines)):
        raise InputError(f"{source} {cause}.")
    wanted = " or ".join(f'"{column}"' for column in columns)
    raise InputError(f"{source} has no header with a {wanted} column. It starts: {lines[0].strip()[:120]}")


def _records(
    lines: Iterator[str], delimiter: str, number: int
) -> Iterator[tuple[int, list[str] | csv.Error]]:
    """Each record with its first line. Lines that an unclosed quote swallowed are read again."""
    again: deque[str] = deque()
    taken: list[str] = []

    def next_line() -> str:
        taken.append(again.popleft() if again else next(lines))
        return taken[-1]

    while True:
        taken.clear()
        reader = csv.reader(iter(next_line, None), delimiter=delimiter, strict=True, skipinitialspace=True)
        try:
            yield number, next(reader)
            number += len(taken)
        except csv.Error as error:
            yield number, error
            again.extendleft(reversed(taken[1:]))
            number += 1
        except StopIteration:
            return
