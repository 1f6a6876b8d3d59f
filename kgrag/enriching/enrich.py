"""Fills the empty aspects of a file's listings, and writes the file back in its own layout."""

from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from kgrag import api
from kgrag.answers import Record
from kgrag.enriching.ledger import Entry, Ledger
from kgrag.enriching.limits import PROFILES, complaints, objections
from kgrag.enriching.proposals import Addition, Proposer
from kgrag.enriching.review import accepted, write_review
from kgrag.errors import BadRow, InputError, unknown_name
from kgrag.graph.model import Nodes
from kgrag.inventory.layouts.ebay import EbayFile
from kgrag.inventory.layouts.layout import Layout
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
    review: str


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
    file, output, observer, opened = Path(file), Path(output), observer or Observer(), api.open(graph)
    sheet = Path(
        accept or review or output.with_name(f"{Path(output.name.removesuffix('.gz')).stem}.review.csv")
    )
    reader = Source(str(file), file, columns.or_else(opened.catalogue.manifest.columns)).reader()
    layout, table = reader.peek(), reader.table
    with closing(Ledger()) as ledger:
        job = _Job(
            opened, reader, layout, ledger, observer, profile, columns.encoding, is_reviewed=bool(accept)
        )
        if accept:
            proposed = accepted(sheet, job.listings(), columns.encoding, observer.skip)
        else:
            proposed = Proposer(opened, layout, min_confidence, observer.skip).additions(job.listings())
        if not layout.is_writable or not isinstance(table, WritableTable):
            job.record(proposed)
            sheet = output if output.suffix.lower() in (".csv", ".xlsx") and not review else sheet
            observer.warn(f"kgrag cannot write {layout.name} back, so it only lists the additions.")
            write_review(sheet, job.entries(), file, observer)
            return Enrichment(listings=job.read, additions=job.added, output=None, review=str(sheet))
        if _ending(output) != _ending(file):
            raise InputError(f"{output} keeps the format of {file}, so its name must end in {_ending(file)}.")
        with replacing(output, file, sheet) as scratch:
            job.record(proposed)
            if accept:
                job.check_places()
            else:
                write_review(sheet, job.entries(), file, observer)
            for remark in table.write(scratch, job.patch) or ():
                observer.warn(f"{output} {remark}.")
    return Enrichment(listings=job.read, additions=job.added, output=str(output), review=str(sheet))


def _ending(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


@dataclass
class _Job:
    """One file's way from its listings to patches for its rows."""

    graph: api.Graph
    reader: ListingReader
    layout: Layout
    ledger: Ledger
    observer: Observer
    profile: str | None
    encoding: str | None
    is_reviewed: bool
    read: int = 0
    added: int = 0

    def listings(self) -> Iterator[Listing]:
        self.observer.begin("Enriching", None)
        for row in self.reader.listings():
            if isinstance(row, BadRow):
                self.observer.skip(row)
            else:
                self.read += 1
                self.observer.advance("Enriching")
                yield row
        self.observer.note(f"{self.reader.source}: {self.reader.describe()}")

    def record(self, proposed: Iterable[tuple[Listing, list[Addition]]]) -> None:
        """Enter the additions that keep to the limits."""
        profile = self.profile or ("ebay" if isinstance(self.layout, EbayFile) else None)
        for listing, additions in proposed:
            for complaint in complaints(listing, profile):
                self.observer.warn(f"{listing.source}:{listing.line}: {complaint}.")
            for addition, cause in zip(
                additions,
                objections(listing, additions, self._nodes(listing), profile, self.encoding),
                strict=True,
            ):
                entry = Entry(id=listing.id or "", title=listing.title, row=listing.line, **vars(addition))
                if cause:
                    self._left_out(listing.source, entry, cause)
                else:
                    self.ledger.add(
                        listing.source, listing.blanks.get(key(entry.aspect), listing.line), entry
                    )

    def entries(self) -> Iterator[Entry]:
        """Those that find an empty cell, in the file's order."""
        for row in (row for row in self.reader.table.rows() if isinstance(row, Row)):
            for entry in self.ledger.entries(row):
                if not self.layout.is_writable or self.layout.patch(row, {entry.aspect: [entry.value]}):
                    self.added += 1
                    yield entry
                else:
                    self._left_out(row.source, entry, "the file has no empty cell that may take it")

    def check_places(self) -> None:
        """Count the entries, and report those that have no place."""
        self.added = sum(1 for _ in self.entries())

    def patch(self, row: Row) -> Patch:
        additions = self.ledger.additions(row)
        return self.layout.patch(row, additions) if additions else Patch()

    def _left_out(self, source: str, entry: Entry, cause: str) -> None:
        """A person who has accepted an addition must hear that it was not made."""
        if self.is_reviewed:
            self.observer.skip(
                BadRow(source, entry.row, f'does not get {entry.aspect} "{entry.value}", since {cause}')
            )

    def _nodes(self, listing: Listing) -> Nodes | None:
        catalogue = self.graph.catalogue
        if len(catalogue.manifest.categories) == 1:
            return catalogue[0].nodes
        with suppress(InputError):
            return catalogue.named(listing.category).nodes
        return None
