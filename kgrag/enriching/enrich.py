"""Fills the empty aspects of a file's listings, and writes the file back in its own layout."""

import filecmp
import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from kgrag import api
from kgrag.answers import Record
from kgrag.enriching.limits import PROFILES, complaints, objections
from kgrag.enriching.proposals import Addition, Proposer
from kgrag.enriching.review import HEADER, accepted
from kgrag.enriching.sheets import write_sheet
from kgrag.errors import BadRow, InputError, unknown_name
from kgrag.graph.model import Nodes
from kgrag.inventory.layouts.ebay import EbayFile
from kgrag.inventory.layouts.layout import Additions, Layout
from kgrag.inventory.listings import Listing
from kgrag.inventory.reader import ListingReader
from kgrag.inventory.rows import Patch, Row, WritableTable
from kgrag.inventory.sources import Source
from kgrag.output import replacing
from kgrag.progress import Observer
from kgrag.settings import SURE, Columns, StrPath
from kgrag.text.keys import key


@dataclass(frozen=True, kw_only=True)
class Enrichment(Record):
    listings: int
    additions: int
    output: str | None
    """None for a layout that cannot be written back."""
    review: str | None


def enrich(
    graph: StrPath,
    file: StrPath,
    output: StrPath,
    *,
    min_confidence: float = SURE,
    review: StrPath | None = None,
    accept: StrPath | None = None,
    profile: str | None = None,
    columns: Columns = Columns(),
    observer: Observer | None = None,
) -> Enrichment:
    """Write `file` to `output` with its gaps filled, and list the additions in a review sheet.

    With `accept`, the additions are just those of that sheet.
    """
    if profile not in (None, *PROFILES):
        raise unknown_name("kgrag", "profile", profile or "", PROFILES)
    file, output, observer = Path(file), Path(output), observer or Observer()
    sheet = Path(accept or review or output.with_name(f"{output.name.partition('.')[0]}.review.csv"))
    reader = Source(str(file), file, columns).reader()
    with (
        closing(_Job(api.open(graph), reader, profile, observer)) as job,
        replacing(output, file, sheet) as scratch,
    ):
        if accept:
            job.record(accepted(sheet, job.listings(), None, observer.skip), is_reviewed=True)
        else:
            proposer = Proposer(job.graph, min_confidence, observer.skip)
            job.record(proposer.additions(job.listings(), lambda: job.layout), is_reviewed=False)
        table = reader.table if job.layout.is_writable and isinstance(reader.table, WritableTable) else None
        if not table:
            observer.warn(
                f"kgrag cannot write {job.layout.name} back, so {output} lists the additions instead."
            )
            write_sheet(scratch, HEADER, job.made(is_placed=False))
            return Enrichment(listings=job.read, additions=job.added, output=None, review=str(output))
        if output.suffix.lower() != file.suffix.lower() and ".gz" not in (output.suffix, file.suffix):
            raise InputError(f"{output} keeps the format of {file}, so its name must end in {file.suffix}.")
        if accept:
            for _ in job.made():
                pass
        else:
            with replacing(sheet, file) as new_sheet:
                write_sheet(new_sheet, HEADER, job.made())
                _keep_edits(sheet, new_sheet, observer)
        table.write(scratch, job.patch)
    return Enrichment(listings=job.read, additions=job.added, output=str(output), review=str(sheet))


class _Job:
    """Holds the additions on disk, by the row that each goes to."""

    def __init__(
        self, graph: api.Graph, reader: ListingReader, profile: str | None, observer: Observer
    ) -> None:
        self.graph, self._reader, self._profile, self._observer = graph, reader, profile, observer
        self.read = self.added = 0
        self._is_reviewed = False
        self._db = sqlite3.connect("")
        self._db.executescript(
            "CREATE TABLE additions (source, line, entry); CREATE INDEX by_row ON additions (line)"
        )

    def close(self) -> None:
        self._db.close()

    @property
    def layout(self) -> Layout:
        if self._reader.layout is None:
            raise InputError(f"There are no listings in {self._reader.source}.")
        return self._reader.layout

    def listings(self) -> Iterator[Listing]:
        self._observer.begin("Enriching", None)
        for own in self._reader.listings():
            if isinstance(own, BadRow):
                self._observer.skip(own)
            else:
                self.read += 1
                self._observer.advance("Enriching")
                yield own
        self._observer.note(f"{self._reader.source}: {self._reader.describe()}")

    def record(self, proposed: Iterable[tuple[Listing, list[Addition]]], is_reviewed: bool) -> None:
        self._is_reviewed = is_reviewed
        for listing, additions in proposed:
            profile = self._profile or ("ebay" if isinstance(self.layout, EbayFile) else None)
            for complaint in complaints(listing, profile):
                self._observer.warn(f"{listing.source}:{listing.line}: {complaint}.")
            causes = objections(listing, additions, self._nodes(listing), profile)
            for own, cause in zip(additions, causes, strict=True):
                entry = [
                    listing.id or "",
                    listing.title,
                    own.aspect,
                    own.value,
                    own.confidence,
                    own.evidence,
                    listing.line,
                ]
                line = listing.blanks.get(key(own.aspect), listing.line)
                if cause:
                    self._left_out(listing.source, entry, cause)
                else:
                    self._db.execute(
                        "INSERT INTO additions VALUES (?, ?, ?)", (listing.source, line, json.dumps(entry))
                    )

    def made(self, is_placed: bool = True) -> Iterator[list[Any]]:
        """The review sheet's rows: the additions that find an empty cell."""
        for row in (own for own in self._reader.table.rows() if isinstance(own, Row)):
            for entry in self._entries(row):
                if not is_placed or self.layout.patch(row, {entry[2]: [entry[3]]}):
                    self.added += 1
                    yield entry
                else:
                    self._left_out(row.source, entry, "the file has no empty cell that may take it")

    def patch(self, row: Row) -> Patch:
        additions: Additions = {}
        for _, _, aspect, value, *_ in self._entries(row):
            additions.setdefault(aspect, []).append(value)
        return self.layout.patch(row, additions) if additions else Patch()

    def _entries(self, row: Row) -> list[list[Any]]:
        found = self._db.execute(
            "SELECT entry FROM additions WHERE line = ? AND source = ?", (row.line, row.source)
        )
        return [json.loads(entry) for (entry,) in found]

    def _left_out(self, source: str, entry: list[Any], cause: str) -> None:
        """A person who has accepted an addition must hear that it was not made."""
        if self._is_reviewed:
            self._observer.skip(
                BadRow(source, entry[-1], f'does not get {entry[2]} "{entry[3]}", since {cause}')
            )

    def _nodes(self, listing: Listing) -> Nodes | None:
        catalogue = self.graph.catalogue
        with suppress(InputError):
            return (
                catalogue[0] if len(catalogue.manifest.categories) == 1 else catalogue.named(listing.category)
            ).nodes
        return None


def _keep_edits(sheet: Path, new: Path, observer: Observer) -> None:
    """An earlier sheet may hold an hour of someone's corrections."""
    if sheet.exists() and not filecmp.cmp(sheet, new, shallow=False):
        kept = next(own for n in count(1) if not (own := sheet.with_suffix(f".{n}{sheet.suffix}")).exists())
        sheet.rename(kept)
        observer.warn(f"The review sheet that was there is now {kept}.")
