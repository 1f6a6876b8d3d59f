"""Lists the likely mistakes in a file's listings."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from heapq import nlargest
from itertools import islice
from typing import Any

from kgrag import api
from kgrag.answering.category import Category
from kgrag.answers import Record
from kgrag.enriching.doubter import Doubter
from kgrag.errors import BadRow, InputError
from kgrag.inventory.listings import DEFAULT_CATEGORY, Listing
from kgrag.inventory.sources import read_listings
from kgrag.progress import Observer
from kgrag.settings import FINDINGS, LIKELY, SMALL_CATEGORY, Columns, StrPath, require_at_least
from kgrag.tasks.request import Request

CHUNK = 20_000
"""Listings that are sorted by category at a time, since making a category's folds takes a while."""
OPEN_CATEGORIES = 4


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


def _findings(graph: api.Graph, rows: Iterator[Listing | BadRow], observer: Observer) -> Iterator[Finding]:
    doubter, read = lru_cache(OPEN_CATEGORIES)(Doubter), 0
    observer.begin("Auditing", None)
    while chunk := list(islice(rows, CHUNK)):
        groups = defaultdict(list)
        for row in chunk:
            try:
                if isinstance(row, BadRow):
                    observer.skip(row)
                else:
                    groups[_category(graph, row)].append(row)
            except InputError as error:
                observer.skip(BadRow(row.source, row.line, f"is not audited. {error}"))
        for category, members in groups.items():
            subjects = [
                category.subject(Request(listing.title, known=listing.aspects)) for listing in members
            ]
            for listing, doubts in zip(members, doubter(category).doubts(subjects), strict=True):
                for doubt in doubts:
                    yield Finding(
                        id=listing.id,
                        title=listing.title,
                        aspect=doubt.given.name,
                        value=doubt.given.value,
                        expected=doubt.expected,
                        confidence=round(doubt.certainty, 4),
                        evidence=doubt.evidence,
                        row=listing.line,
                    )
            observer.advance("Auditing", len(members))
            read += len(members)
    if not read:
        raise InputError("There are no listings that can be audited.")


def _category(graph: api.Graph, listing: Listing) -> Category:
    """A small category with no curation is judged as part of the whole shop."""
    catalogue, named = graph.catalogue, None if listing.category == DEFAULT_CATEGORY else listing.category
    category = catalogue.category_for(Request(listing.title, named, known=listing.aspects)) or catalogue[0]
    is_small = category.nodes.listings < SMALL_CATEGORY and not category.nodes.rules
    return catalogue.whole_shop if is_small and catalogue.whole_shop else category
