"""Excel workbooks. Every sheet that has a header is read."""

import re
import warnings
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager
from datetime import datetime, time
from itertools import count, islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from kgrag.errors import BadRow, InputError
from kgrag.inventory.formats.grid import HEADER_WITHIN_LINES, header_score, no_header, rows_below
from kgrag.inventory.listings import as_text
from kgrag.inventory.rows import Patch, Row

LARGEST_UNPACKED = 2_000_000_000
_FORMULAS = (
    "keeps its formulas, and fills no cell that has one. Open and save it to work out their results again"
)
_MERGED = "has merged cells, of which only the first can be filled"
_DRAWINGS = "may lack pictures, charts or shapes that the original has"
_DIGITS = re.compile(r"(0+)(?:\.(0+))?(%?)")


class Workbook:
    def __init__(self, path: Path, source: str, wanted: Collection[str]) -> None:
        self._path, self._source, self._wanted = path, source, wanted

    def rows(self) -> Iterator[Row | BadRow]:
        with self._opened(read_only=True, data_only=True) as book:
            sheets = [(sheet, self._header(sheet)) for sheet in book.worksheets]
            if not any(found for _, found in sheets):
                first = next(_cells(book.worksheets[0]), [])
                raise no_header(self._source, self._wanted, ", ".join(first))
            for sheet, found in sheets:
                source = self._source_of(sheet, book)
                if found:
                    yield from rows_below(
                        source, found[1], islice(enumerate(_cells(sheet), 1), found[0], None)
                    )
                elif any(map(any, islice(_cells(sheet), HEADER_WITHIN_LINES))):
                    yield BadRow(source, 1, "starts a sheet with no column of titles, which is not read")

    def write(self, output: Path, patch: Callable[[Row], Patch]) -> list[str]:
        """New rows go to the end of their sheet, so that no formula's references move."""
        with self._opened(rich_text=True) as book:
            sheets = {self._source_of(sheet, book): sheet for sheet in book.worksheets}
            headers = {source: found for source, sheet in sheets.items() if (found := self._header(sheet))}
            next_lines = {source: count(sheet.max_row + 1) for source, sheet in sheets.items()}
            for row in self.rows():
                if isinstance(row, Row) and (change := patch(row)):
                    sheet, (top, header) = sheets[row.source], headers[row.source]
                    lines = [row.line, *islice(next_lines[row.source], len(change.rows))]
                    for line, filled in zip(lines, (change.cells, *change.rows), strict=True):
                        for name, value in filled.items():
                            if name not in header:
                                header.append(name)
                                _put(sheet.cell(top, len(header)), name)
                            _put(sheet.cell(line, header.index(name) + 1), value)
            book.save(output)
            cells = (cell for sheet in book.worksheets for row in sheet.iter_rows() for cell in row)
            remarks = [_FORMULAS] * any(cell.data_type == "f" for cell in cells)
            remarks += [_MERGED] * any(sheet.merged_cells.ranges for sheet in book.worksheets)
        with ZipFile(self._path) as parts:
            return remarks + [_DRAWINGS] * any(name.startswith("xl/drawings/") for name in parts.namelist())

    def _source_of(self, sheet: Any, book: Any) -> str:
        return self._source if len(book.worksheets) == 1 else f"{self._source}[{sheet.title}]"

    def _header(self, sheet: Any) -> tuple[int, list[str]] | None:
        opening = enumerate(islice(_cells(sheet), HEADER_WITHIN_LINES), 1)
        line, cells = max(
            opening, key=lambda numbered: header_score(numbered[1], self._wanted), default=(0, [])
        )
        return (line, cells) if header_score(cells, self._wanted) else None

    @contextmanager
    def _opened(self, **options: bool) -> Iterator[Any]:
        from openpyxl import load_workbook

        try:
            with self._path.open("rb") as file:
                if sum(entry.file_size for entry in ZipFile(file).infolist()) > LARGEST_UNPACKED:
                    raise InputError(f"{self._source} unpacks to more than {LARGEST_UNPACKED:,} bytes.")
                with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it lacks
                    book = load_workbook(file, **options)
                for sheet in book.worksheets if book.read_only else ():
                    sheet.reset_dimensions()  # some programs record too few rows
                with closing(book):
                    yield book
        except (FileNotFoundError, BadZipFile, KeyError, ValueError, SyntaxError) as error:
            raise InputError(f"Cannot read {self._source} as an Excel workbook: {error}") from error


def _cells(sheet: Any) -> Iterator[list[str]]:
    return ([_shown(cell) for cell in row] for row in sheet.iter_rows())


def _shown(cell: Any) -> str:
    """As Excel shows it, so that a 7 formatted as 007 stays that."""
    value = cell.value
    if type(value) in (int, float) and (digits := _DIGITS.fullmatch(cell.number_format or "")):
        whole, decimals, percent = len(digits[1]), len(digits[2] or ""), digits[3]
        shown = f"{value * (100 if percent else 1):0{whole + decimals + bool(decimals)}.{decimals}f}"
        return shown + percent
    return as_text(value.date() if isinstance(value, datetime) and value.time() == time() else value, "cell")


def _put(cell: Any, value: Any) -> None:
    is_formula, is_merged = cell.data_type == "f", not hasattr(cell, "column_letter")
    if not is_formula and not is_merged:
        cell.value, cell.data_type = ", ".join(value) if isinstance(value, list) else value, "s"
