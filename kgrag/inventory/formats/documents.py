"""JSON Lines, and JSON documents that hold a list of records. Numbers stay as they were written."""

import json
from collections.abc import Callable, Iterator
from itertools import chain, count
from pathlib import Path
from typing import Any

from kgrag.errors import BadRow, InputError
from kgrag.inventory.formats.text import lines_of, undecodable, written_like
from kgrag.inventory.rows import Patch, Row

LARGEST_DOCUMENT = 500_000_000
_WRAPPERS = ("@graph", "itemListElement", "itemSummaries", "items", "products", "listings", "data", "results")


class _Number(str):
    __slots__ = ()


_DECODER = json.JSONDecoder(parse_float=_Number, parse_int=_Number, parse_constant=lambda _: None)


class JsonFile:
    """It is JSON Lines if its ending says so, or if its first line ends an object and the next starts one."""

    def __init__(self, path: Path, source: str, encoding: str | None) -> None:
        self._path, self._source, self._encoding = path, source, encoding
        filled = (line for line in lines_of(path, encoding) if line.strip())
        first, second = next(filled, "").strip(), next(filled, "")
        if not first:
            raise InputError(f"{source} is empty.")
        is_named_so = not {".jsonl", ".ndjson"}.isdisjoint(path.suffixes)
        self._has_lines = is_named_so or (first[-1] == "}" and second.lstrip()[:1] == "{")

    def rows(self) -> Iterator[Row | BadRow]:
        if not self._has_lines:
            yield from map(self._row, count(1), _records(self._document()))
            return
        for number, line in enumerate(lines_of(self._path, self._encoding), 1):
            if line.strip():
                yield self._row_of_line(number, line)

    def write(self, output: Path, patch: Callable[[Row], Patch]) -> None:
        def patched(row: Row | BadRow) -> list[Any]:
            change = patch(row) if isinstance(row, Row) else None
            return [dict(row.fields) | change.cells, *change.rows] if change and isinstance(row, Row) else []

        with written_like(self._path, self._encoding, output) as file:
            if self._has_lines:
                for number, line in enumerate(lines_of(self._path, self._encoding), 1):
                    records = patched(self._row_of_line(number, line))
                    file.writelines([_dumped(record) + "\n" for record in records] or [line])
            else:
                document = self._document()
                records = _records(document)
                rows = map(self._row, count(1), records)
                records[:] = list(
                    chain(*(patched(row) or [record] for row, record in zip(rows, records, strict=True)))
                )
                is_single = _records(document) is not records and len(records) == 1
                file.write(_dumped(records[0] if is_single else document) + "\n")

    def _row_of_line(self, number: int, line: str) -> Row | BadRow:
        try:
            if cause := undecodable(line):
                return BadRow(self._source, number, cause)
            return self._row(number, _DECODER.decode(line))
        except json.JSONDecodeError as error:
            return BadRow(self._source, number, f"is not valid JSON ({error.msg}, column {error.colno})")
        except RecursionError:
            return BadRow(self._source, number, "is nested too deeply")

    def _row(self, number: int, record: Any) -> Row | BadRow:
        if isinstance(record, dict):
            return Row(self._source, number, list(record.items()))
        return BadRow(self._source, number, "is not a JSON object")

    def _document(self) -> Any:
        lines, size = [], 0
        for line in lines_of(self._path, self._encoding):
            lines.append(line)
            if (size := size + len(line)) > LARGEST_DOCUMENT:
                raise InputError(
                    f"{self._source} has more than {LARGEST_DOCUMENT:,} characters. Use JSON Lines."
                )
        if cause := undecodable(text := "".join(lines)):
            raise InputError(f"{self._source} {cause}.")
        try:
            return _DECODER.decode(text)
        except json.JSONDecodeError as error:
            raise InputError(f"{self._source}:{error.lineno}: is not valid JSON ({error.msg}).") from error
        except RecursionError:
            raise InputError(f"{self._source} is nested too deeply.") from None


def _records(document: Any) -> list[Any]:
    """The document's own list, so that changing it changes the document."""
    if isinstance(document, dict) and "title" not in document:
        document = next(
            (held for name in _WRAPPERS if isinstance(held := document.get(name), list)), document
        )
    return document if isinstance(document, list) else [document]


def _dumped(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_dumped(name)}: {_dumped(item)}" for name, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_dumped, value)) + "]"
    is_plain = isinstance(value, str) and not undecodable(value)
    return value if isinstance(value, _Number) else json.dumps(value, ensure_ascii=not is_plain)
