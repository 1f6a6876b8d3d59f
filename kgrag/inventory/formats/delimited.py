"""CSV and TSV, as people save them."""

import csv
from collections import deque
from collections.abc import Callable, Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from kgrag.errors import BadRow, InputError
from kgrag.inventory.formats.grid import HEADER_WITHIN_LINES, header_score, no_header, rows_below
from kgrag.inventory.formats.text import lines_of, undecodable, written_like
from kgrag.inventory.rows import Patch, Row, new_columns

DELIMITERS = ",\t;|"
LONGEST_CELL = 2_000_000

_Lines = tuple[int, list[str] | str, list[str]]
"""Its first line's number, its cells or what is wrong with it, and its lines."""


class Delimited:
    """The header is the first line that has one of the `wanted` columns."""

    def __init__(self, path: Path, source: str, wanted: Collection[str], encoding: str | None) -> None:
        csv.field_size_limit(max(csv.field_size_limit(), LONGEST_CELL))
        self._path, self._source, self._encoding = path, source, encoding
        self._opening = list(islice(lines_of(path, encoding), HEADER_WITHIN_LINES))
        if not "".join(self._opening).strip():
            raise InputError(f"{source} is empty.")
        splits = [
            (at, mark, line.split(mark)) for at, line in enumerate(self._opening) for mark in DELIMITERS
        ]
        self._above, self._delimiter, cells = max(
            splits, key=lambda split: (header_score(split[2], wanted), -split[0], len(split[2]))
        )
        if not header_score(cells, wanted):
            if cause := undecodable("".join(self._opening)):
                raise InputError(f"{source} {cause}.")
            raise no_header(source, wanted, self._opening[0].strip())
        line, header, _ = next(self._records())
        if isinstance(header, str):
            raise InputError(f"{source}:{line}: the header {header}.")
        self._header = [name.strip() for name in header]

    def rows(self) -> Iterator[Row | BadRow]:
        return rows_below(
            self._source, self._header, (record[:2] for record in islice(self._records(), 1, None))
        )

    def write(self, output: Path, patch: Callable[[Row], Patch]) -> None:
        added, rows = new_columns(self.rows(), patch, self._header), self.rows()
        columns, row = [*self._header, *added], next(rows, None)
        ending = self._opening[self._above][len(self._opening[self._above].rstrip("\r\n")) :] or "\n"
        with written_like(self._path, self._encoding, output) as file:

            def emit(cells: list[str], filled: dict[str, Any]) -> None:
                cells = (cells + [""] * len(columns))[: len(columns)]
                for name, value in filled.items():
                    cells[columns.index(name)] = ", ".join(value) if isinstance(value, list) else value
                file.write(self._delimiter.join(map(self._quoted, cells)) + ending)

            file.writelines(self._opening[: self._above])
            for line, cells, lines in self._records():
                is_row, change = row is not None and row.line == line, Patch()
                if line == self._above + 1:
                    change = Patch({name: name for name in added})
                elif is_row and isinstance(row, Row):
                    change = patch(row)
                if change or (added and is_row and isinstance(row, Row)):
                    emit(self._as_typed(lines, cells), change.cells)
                    for new in change.rows:
                        emit([], new)
                else:
                    file.writelines(lines)
                row = next(rows, None) if is_row else row

    def _quoted(self, cell: str) -> str:
        """The csv module would leave a lone carriage return or line feed bare, unless it ends lines."""
        is_plain = not any(mark in cell for mark in (self._delimiter, '"', "\r", "\n"))
        return cell if is_plain else '"' + cell.replace('"', '""') + '"'

    def _as_typed(self, lines: list[str], cells: list[str] | str) -> list[str]:
        """With the spaces that reading skips, unless they stand before a quote."""
        spaced = next(csv.reader(lines, delimiter=self._delimiter))
        is_alike = [cell.strip() for cell in spaced] == [cell.strip() for cell in cells]
        return spaced if is_alike else list(cells)

    def _records(self) -> Iterator[_Lines]:
        """From the header on. Lines that an unclosed quote swallowed are read again."""
        lines, number = islice(lines_of(self._path, self._encoding), self._above, None), self._above + 1
        again: deque[str] = deque()
        taken: list[str] = []
        tabs = 0

        def next_line() -> str:
            taken.append(again.popleft() if again else next(lines))
            return taken[-1]

        while True:
            taken.clear()
            reader = csv.reader(
                iter(next_line, None), delimiter=self._delimiter, strict=True, skipinitialspace=True
            )
            try:
                cells: list[str] | str = next(reader)
            except StopIteration:
                return
            except csv.Error as error:
                cells = f"is not valid CSV ({error}); look for a quote that is not closed or not doubled"
            tabs = tabs or taken[0].count("\t")
            # Between tabs a quote is plain text if it is not valid, or if it would join two whole rows.
            is_plain = self._delimiter == "\t" and (
                isinstance(cells, str)
                or (len(taken) > 1 and min(taken[0].count("\t"), taken[1].count("\t")) >= tabs)
            )
            if is_plain or isinstance(cells, str):
                again.extendleft(reversed(taken[1:]))
                del taken[1:]
            if is_plain and len(taken[0]) < LONGEST_CELL:
                cells = taken[0].rstrip("\r\n").split("\t")
            yield number, undecodable("".join(taken)) or cells, taken.copy()
            number += len(taken)
