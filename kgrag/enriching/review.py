"""The review sheet: one row for each addition, which the user may delete or correct."""

import filecmp
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from itertools import count
from pathlib import Path

from kgrag.enriching.ledger import HEADER, Entry
from kgrag.enriching.proposals import Addition
from kgrag.enriching.sheets import unmarked, write_sheet
from kgrag.errors import BadRow, InputError
from kgrag.inventory.files import read_rows
from kgrag.inventory.formats.text import has_utf8_mark
from kgrag.inventory.listings import Listing, as_text
from kgrag.output import replacing
from kgrag.progress import Observer
from kgrag.text.keys import tidy

_SCHEMA = """CREATE TABLE sheet (line, id, title, row, aspect, value, is_used DEFAULT 0);
             CREATE INDEX by_id ON sheet (id); CREATE INDEX by_row ON sheet (row)"""
# Excel rewrites an id such as 007, and a new export moves the rows. So two of the three must agree.
_MATCHES = """UPDATE sheet SET is_used = 1
              WHERE (row = :row AND (title = :title OR (id = :id AND id != '')))
                 OR (id = :id AND id != '' AND title = :title)
              RETURNING line, aspect, value"""


def write_review(sheet: Path, entries: Iterable[Entry], file: Path, observer: Observer) -> None:
    """An earlier sheet may hold an hour of someone's corrections, so it is set aside."""
    with replacing(sheet, file) as new:
        write_sheet(new, HEADER, entries)
        if sheet.exists() and not filecmp.cmp(sheet, new, shallow=False):
            names = (sheet.with_suffix(f".{number}{sheet.suffix}") for number in count(1))
            kept = sheet.rename(next(name for name in names if not name.exists()))
            observer.warn(f"The review sheet that was there is now {kept}.")


def accepted(
    sheet: Path, listings: Iterable[Listing], encoding: str | None, skip: Callable[[BadRow], None]
) -> Iterator[tuple[Listing, list[Addition]]]:
    """Each listing, with the additions that the sheet has for it."""
    with closing(sqlite3.connect("")) as db:
        db.executescript(_SCHEMA)
        db.executemany("INSERT INTO sheet VALUES (?, ?, ?, ?, ?, ?, 0)", _rows(sheet, encoding, skip))
        for listing in listings:
            identity = {"id": listing.id or "", "title": tidy(listing.title), "row": str(listing.line)}
            found = sorted(db.execute(_MATCHES, identity).fetchall())
            yield listing, [Addition(aspect=aspect, value=value) for _, aspect, value in found]
        for (line,) in db.execute("SELECT line FROM sheet WHERE NOT is_used"):
            skip(BadRow(str(sheet), line, "matches no listing by two of its id, title and row"))


def _rows(sheet: Path, encoding: str | None, skip: Callable[[BadRow], None]) -> Iterator[tuple[object, ...]]:
    for row in read_rows(sheet, ["aspect"], None if has_utf8_mark(sheet) else encoding):
        if isinstance(row, BadRow):
            skip(row)
            continue
        if missing := [
            name for name in ("Id", "Title", "Aspect", "Value", "Row") if not row.column(name.lower())
        ]:
            raise InputError(f"{sheet} is not a review sheet. It lacks the columns: {', '.join(missing)}.")
        id, title, place, aspect, value = (
            unmarked(as_text(row.get(name), name)) for name in ("id", "title", "row", "aspect", "value")
        )
        if aspect and value:
            yield row.line, id, tidy(title), place, aspect, value
