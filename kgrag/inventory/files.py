"""Opens a file as a table, by its ending, or else by how it starts."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from kgrag.errors import BadRow, InputError
from kgrag.inventory.formats.delimited import Delimited
from kgrag.inventory.formats.documents import JsonFile
from kgrag.inventory.formats.feed import Feed
from kgrag.inventory.formats.text import lines_of, opened, undecodable
from kgrag.inventory.formats.workbook import Workbook
from kgrag.inventory.rows import Row, Table

_JSON = {".json", ".jsonl", ".ndjson", ".jsonld"}
_UNREAD = {
    b"\xd0\xcf\x11\xe0": "an old Excel file. Save it as .xlsx",
    b"\x1f\x8b": "gzipped. End its name in .gz",
}


def open_table(path: Path, source: str, wanted: Collection[str], encoding: str | None) -> Table:
    """`source` names the file in messages. A header has one of the `wanted` columns."""
    if path.exists() and not path.is_file():
        raise InputError(f"{source} is not a regular file. Save it as one first.")
    with opened(path, source) as file:
        start = file.read(512)
    ending = Path(path.name.lower().removesuffix(".gz")).suffix
    for magic, what in _UNREAD.items():
        if start.startswith(magic):
            raise InputError(f"{source} is {what}.")
    if start.startswith(b"PAR1") or ending == ".parquet":
        from kgrag.inventory.formats.columnar import ParquetFile

        return ParquetFile(path, source)
    if start.startswith(b"PK\x03\x04"):
        return Workbook(path, source, wanted)
    opening = b"" if ending in (".csv", ".tsv") else start.lstrip(b"\xef\xbb\xbf \t\r\n")[:1]
    if ending in _JSON or opening in (b"{", b"["):
        return JsonFile(path, source, encoding)
    return (
        Feed(path, source)
        if ending == ".xml" or opening == b"<"
        else Delimited(path, source, wanted, encoding)
    )


def read_rows(path: Path, wanted: Collection[str], encoding: str | None = None) -> Iterator[Row | BadRow]:
    return open_table(path, str(path), wanted, encoding).rows()


def read_lines(path: Path, encoding: str | None = None) -> Iterator[str | BadRow]:
    """Each line that has something on it."""
    for number, line in enumerate(lines_of(path, encoding), 1):
        if line.strip():
            yield BadRow(str(path), number, cause) if (cause := undecodable(line)) else line.strip()


def read_inputs(path: Path, encoding: str | None = None) -> Iterator[str | dict[str, Any] | BadRow]:
    """What a task is to answer: rows, or in a .txt file one text on each line."""
    if path.suffix.lower() == ".txt":
        return read_lines(path, encoding)
    return (
        row if isinstance(row, BadRow) else dict(row.fields)
        for row in read_rows(path, ["title", "query"], encoding)
    )
