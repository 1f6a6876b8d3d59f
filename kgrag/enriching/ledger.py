"""Holds a file's additions on disk until it is written, by the row that each goes to."""

import json
import sqlite3
from typing import NamedTuple

from kgrag.inventory.layouts.layout import Additions
from kgrag.inventory.rows import Row


class Entry(NamedTuple):
    """An addition, as a row of the review sheet."""

    id: str
    title: str
    aspect: str
    value: str
    confidence: float
    evidence: str
    row: int


HEADER = [name.title() for name in Entry._fields]


class Ledger:
    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.executescript(
            "CREATE TABLE entries (source, line, entry); CREATE INDEX by_line ON entries (line)"
        )

    def close(self) -> None:
        self._db.close()

    def add(self, source: str, line: int, entry: Entry) -> None:
        self._db.execute("INSERT INTO entries VALUES (?, ?, ?)", (source, line, json.dumps(entry)))

    def entries(self, row: Row) -> list[Entry]:
        found = self._db.execute(
            "SELECT entry FROM entries WHERE line = ? AND source = ?", (row.line, row.source)
        )
        return [Entry(*json.loads(entry)) for (entry,) in found]

    def additions(self, row: Row) -> Additions:
        additions: Additions = {}
        for entry in self.entries(row):
            additions.setdefault(entry.aspect, []).append(entry.value)
        return additions
