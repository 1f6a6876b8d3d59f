"""Spreadsheets that kgrag writes for a person to read. No text in them can act as a formula."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

_FORMULA = re.compile(r"\s*[-+=@]")
_NUMBER = re.compile(r"[-+][\d.,]+(?: ?[^\W\d]{0,4})")


def looks_like_formula(text: str) -> bool:
    return bool(_FORMULA.match(text)) and not _NUMBER.fullmatch(text)


def write_sheet(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A workbook if the name ends in .xlsx, and else CSV, with the byte-order mark that Excel needs."""
    marked = (
        [f"'{cell}" if isinstance(cell, str) and _needs_mark(cell) else cell for cell in row] for row in rows
    )
    if path.suffix.lower() == ".xlsx":
        from openpyxl import Workbook
        from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

        book = Workbook(write_only=True)
        sheet = book.create_sheet()
        sheet.append(header)
        for row in marked:
            sheet.append(
                [ILLEGAL_CHARACTERS_RE.sub(" ", cell) if isinstance(cell, str) else cell for cell in row]
            )
        book.save(path)
    else:
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file).writerow(header)
            csv.writer(file).writerows(marked)


def unmarked(cell: str) -> str:
    """A cell of such a sheet, as it was before it was written."""
    return cell[1:] if cell.startswith("'") and _needs_mark(cell[1:]) else cell


def _needs_mark(text: str) -> bool:
    return bool(_FORMULA.match(text.lstrip("'")))
