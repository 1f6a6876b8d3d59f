"""A shop's listings and search log, parted into what is learnt from and what is tested on."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from kgrag.building.pipeline import Build
from kgrag.building.search_log import Reformulation, read_search_log
from kgrag.datasets.cases import (
    Case,
    extraction_cases,
    good,
    rewrite_cases,
    title_cases,
    title_origin,
)
from kgrag.errors import BadRow, InputError
from kgrag.inventory.listings import Listing, read_listings
from kgrag.inventory.staging import LISTINGS, staged_listings
from kgrag.ontology.iris import digest
from kgrag.progress import Observer
from kgrag.settings import Settings
from kgrag.storage.folder import Version
from kgrag.storage.manifest import SEARCH_LOG
from kgrag.text.keys import key

TEST_SHARE = 0.2


@dataclass(frozen=True)
class Dataset:
    """What a graph can be built from."""

    listings: list[Listing]
    log: list[Reformulation]
    settings: Settings

    @classmethod
    def read(
        cls,
        sources: Sequence[Path],
        search_log: Path | None,
        settings: Settings,
        encoding: str | None,
        skip: Callable[[BadRow], None],
    ) -> "Dataset":
        """From files of listings, or from a graph folder, which also has its settings and its log."""
        log = read_search_log(search_log, encoding, skip) if search_log else []
        if len(sources) == 1 and sources[0].is_dir():
            version = Version(sources[0])
            files = [version.path / entry.folder / LISTINGS for entry in version.manifest.categories]
            if not log and (version.path / SEARCH_LOG).exists():
                log = read_search_log(version.path / SEARCH_LOG, None, skip)
            listings = [listing for file in files for listing in staged_listings(file)]
            chosen = {
                name: value for name, value in vars(settings).items() if value != getattr(Settings, name)
            }
            return cls(listings, log, replace(version.manifest.settings, **chosen))
        latest: dict[tuple[str, str | int], Listing] = {}
        for at, listing in enumerate(good(read_listings(sources, encoding), skip)):
            identity = key(listing.category), listing.id or at
            if old := latest.get(identity):
                skip(BadRow(old.source, old.line, f'is replaced by a later row with the id "{old.id}"'))
            latest[identity] = listing
        if not latest:
            raise InputError(f"There are no listings in {', '.join(map(str, sources))}.")
        return cls(list(latest.values()), log, settings)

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
        Build(self.settings, observer).run(self.listings, ["the training split"], self.log, path)
        return path

    @cached_property
    def _origins(self) -> list[str]:
        return [title_origin(listing.title) for listing in self.listings]
