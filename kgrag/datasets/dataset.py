"""A shop's listings and search log, parted into what is learnt from and what is tested on."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from kgrag.building import full
from kgrag.building.inheritance import curation_of, search_log_of
from kgrag.building.revision import revising
from kgrag.building.search_log import Reformulation, read_search_log
from kgrag.datasets.cases import Case, extraction_cases, rewrite_cases, title_cases, title_origin
from kgrag.errors import InputError
from kgrag.inventory.listings import Listing
from kgrag.inventory.shelves import shelved_listings
from kgrag.inventory.sources import Source, sources_in
from kgrag.ontology.curation import Curation
from kgrag.ontology.iris import digest
from kgrag.progress import Observer
from kgrag.settings import Columns, Settings
from kgrag.storage.folder import POINTER, Version

TEST_SHARE = 0.2


@dataclass(frozen=True)
class Dataset:
    """What a graph can be built from."""

    listings: list[Listing]
    log: list[Reformulation]
    settings: Settings
    curation: Curation

    @classmethod
    def read(
        cls,
        sources: Sequence[Path],
        search_log: Path | None,
        settings: Settings,
        columns: Columns,
        observer: Observer,
    ) -> "Dataset":
        """From files of listings, or from a graph folder, which also has its settings, log and curation."""
        log = read_search_log(search_log, columns.encoding, observer.skip) if search_log else []
        if len(sources) == 1 and (sources[0] / POINTER).exists():
            version = Version(sources[0])
            listings = [
                listing
                for shelf in version.manifest.shelves
                for listing in shelved_listings(version.path / shelf.folder)
            ]
            chosen = {
                name: value for name, value in vars(settings).items() if value != getattr(Settings, name)
            }
            settings = replace(version.manifest.settings, **chosen)
            return cls(listings, log or search_log_of(version), settings, curation_of(version))
        with TemporaryDirectory() as scratch, revising(Path(scratch, "listings"), observer) as revision:
            shelves = full.shelves_of(revision, sources_in(sources, columns))
            listings = [
                listing for shelf in shelves for listing in shelved_listings(revision.draft / shelf.folder)
            ]
        return cls(listings, log, settings, Curation((), settings.base_iri))

    def cases(self, task: str) -> list[Case]:
        if task == "rewrite":
            return rewrite_cases(self.log)
        return extraction_cases(self.listings) if task == "extract" else title_cases(self.listings)

    def split(self) -> tuple["Dataset", "Dataset"]:
        """Four fifths to learn from and one to test on. Listings with one title stay together."""
        origins = {*self._origins, *(entry.origin for entry in self.log)}
        held = {origin for origin in origins if self.lot(origin) < TEST_SHARE}
        return self.without(held), self.without(origins - held)

    def without(self, origins: Collection[str]) -> "Dataset":
        listings = [
            x for x, origin in zip(self.listings, self._origins, strict=True) if origin not in origins
        ]
        return replace(
            self, listings=listings, log=[entry for entry in self.log if entry.origin not in origins]
        )

    def lot(self, origin: str, draw: str = "test") -> float:
        """A number from 0 to 1 that depends only on the origin, the seed and the name of the draw."""
        return int(digest(f"{self.settings.seed} {draw} {origin}"), 16) / 2**64

    def draw(self, cases: list[Case], limit: int | None) -> list[Case]:
        """A random choice of test cases. It takes each title once before any twice."""
        if limit is None or len(cases) <= limit:
            return cases
        firsts = {case.origin: case for case in reversed(cases)}
        return sorted(
            cases, key=lambda case: (firsts[case.origin] is not case, self.lot(case.origin, "limit"))
        )[:limit]

    def build(self, path: Path, observer: Observer) -> Path:
        if not self.listings:
            raise InputError("There are too few listings with different titles to hold some out.")
        rows = (
            {"title": listing.title, "category": listing.category, "aspects": listing.aspects}
            for listing in self.listings
        )
        with revising(path, observer) as revision:
            full.build(
                revision,
                [Source("the training split", rows, Columns())],
                self.settings,
                self.curation,
                self.log,
            )
        return path

    @cached_property
    def _origins(self) -> list[str]:
        return [title_origin(listing.title) for listing in self.listings]
