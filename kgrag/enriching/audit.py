"""Lists the likely mistakes in a file's listings."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from heapq import nlargest
from itertools import groupby, islice
from operator import itemgetter
from typing import Any

from kgrag import api
from kgrag.answering.category import Category
from kgrag.answers import Record
from kgrag.enriching.doubt import Doubt
from kgrag.enriching.doubter import Doubter
from kgrag.errors import BadRow, InputError
from kgrag.inventory.listings import DEFAULT_CATEGORY, Listing
from kgrag.inventory.sources import read_listings
from kgrag.progress import Observer
from kgrag.settings import FINDINGS, LIKELY, SMALL_CATEGORY, Columns, StrPath, require_at_least
from kgrag.tasks.request import Request

CHUNK = 1_000


@dataclass(frozen=True, kw_only=True)
class Finding(Record):
    id: str | None
    title: str
    aspect: str
    value: str
    expected: str
    confidence: float
    """Ranks the findings. It is not a calibrated chance."""
    evidence: str
    row: int


def audit(
    graph: StrPath,
    listings: Any,
    *,
    min_confidence: float = LIKELY,
    limit: int = FINDINGS,
    columns: Columns = Columns(),
    observer: Observer | None = None,
) -> list[Finding]:
    """The values that a listing's title or its other values contradict, the most certain first."""
    require_at_least(1, limit=limit)
    opened = api.open(graph)
    rows = read_listings(listings, columns.or_else(opened.catalogue.manifest.columns))
    found = _findings(opened, rows, observer or Observer())
    return nlargest(
        limit,
        (finding for finding in found if finding.confidence >= min_confidence),
        lambda finding: finding.confidence,
    )


def _findings(graph: api.Graph, rows: Iterable[Listing | BadRow], observer: Observer) -> Iterator[Finding]:
    """The listings are sorted by category on disk first, since making a category's folds takes a while."""
    with closing(sqlite3.connect("")) as db:
        db.execute("CREATE TABLE listings (category, listing)")
        total = db.executemany("INSERT INTO listings VALUES (?, ?)", _placed(graph, rows, observer)).rowcount
        if total < 1:
            raise InputError("There are no listings that can be audited.")
        observer.begin("Auditing", total)
        for key, group in groupby(
            db.execute("SELECT * FROM listings ORDER BY category, rowid"), itemgetter(0)
        ):
            category = graph.catalogue.with_key(key)
            doubter, listings = Doubter(category), (Listing(**json.loads(saved)) for _, saved in group)
            while chunk := list(islice(listings, CHUNK)):
                subjects = [
                    category.subject(Request(listing.title, known=listing.aspects)) for listing in chunk
                ]
                for listing, doubts in zip(chunk, doubter.doubts(subjects), strict=True):
                    yield from (_finding(listing, doubt) for doubt in doubts)
                observer.advance("Auditing", len(chunk))


def _finding(listing: Listing, doubt: Doubt) -> Finding:
    return Finding(
        id=listing.id,
        title=listing.title,
        aspect=doubt.given.name,
        value=doubt.given.value,
        expected=doubt.expected,
        confidence=round(doubt.certainty, 4),
        evidence=doubt.evidence,
        row=listing.line,
    )


def _placed(
    graph: api.Graph, rows: Iterable[Listing | BadRow], observer: Observer
) -> Iterator[tuple[str, str]]:
    """Each listing as JSON, after the key of the category that judges it."""
    for row in rows:
        if isinstance(row, BadRow):
            observer.skip(row)
            continue
        try:
            yield _category(graph, row).nodes.category_key, json.dumps(vars(row))
        except InputError as error:
            observer.skip(BadRow(row.source, row.line, f"is not audited. {error}"))


def _category(graph: api.Graph, listing: Listing) -> Category:
    """A small category with no curation is judged as part of the whole shop."""
    catalogue, named = graph.catalogue, None if listing.category == DEFAULT_CATEGORY else listing.category
    category = catalogue.category_for(Request(listing.title, named, known=listing.aspects)) or catalogue[0]
    is_small = category.nodes.listings < SMALL_CATEGORY and not category.nodes.rules
    return catalogue.whole_shop if is_small and catalogue.whole_shop else category
