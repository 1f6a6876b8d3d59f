"""Joins the rows of each product, wherever they are in the file. They wait on disk, not in memory."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import groupby
from operator import itemgetter

from kgrag.errors import BadRow
from kgrag.inventory.layouts.layout import Part
from kgrag.inventory.listings import Listing, as_aspects

_SCHEMA = """CREATE TABLE parts (own TEXT, is_head INTEGER, listing TEXT);
             CREATE TABLE members (member TEXT PRIMARY KEY, owner TEXT)"""
# Products in the order of their first rows. Within one: its own head, then its members' heads, then the rest.
_ORDERED = """SELECT coalesce(owner, own) AS product, is_head, listing,
                     min(parts.rowid) OVER (PARTITION BY coalesce(owner, own)) AS first
              FROM parts LEFT JOIN members ON member = own
              ORDER BY first, is_head DESC, owner IS NOT NULL, parts.rowid"""


def grouped(parts: Iterable[Part | BadRow]) -> Iterator[Listing | BadRow]:
    with closing(sqlite3.connect("")) as db:
        db.executescript(_SCHEMA)
        for number, part in enumerate(parts):
            if isinstance(part, BadRow):
                yield part
                continue
            group_key = f"#{number}" if part.group is None else f"={part.group}"
            db.execute(
                "INSERT INTO parts VALUES (?, ?, ?)",
                (group_key, part.is_head, json.dumps(vars(part.listing))),
            )
            db.executemany(
                "INSERT OR REPLACE INTO members VALUES (?, ?)", [(f"={m}", group_key) for m in part.members]
            )
        for product, group in groupby(db.execute(_ORDERED), itemgetter(0)):
            rows = list(group)
            listings = [Listing(**json.loads(row[2])) for row in rows]
            if rows[0][1]:
                yield _joined(listings)
            else:
                cause = f'belongs to "{product[1:]}", and no row gives that product and its title'
                yield from (BadRow(part.source, part.line, cause) for part in listings)


def _joined(listings: list[Listing]) -> Listing:
    return replace(
        listings[0],
        category=next((part.category for part in listings if part.category), ""),
        aspects=as_aspects([pair for part in listings for pair in part.aspects.items()]),
        blanks={aspect: line for part in listings for aspect, line in part.blanks.items()},
    )
