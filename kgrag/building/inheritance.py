"""What the user gave an earlier version, and need not give again."""

from pathlib import Path

from kgrag.building.search_log import Reformulation, read_search_log
from kgrag.ontology.curation import Curation
from kgrag.storage.folder import Version
from kgrag.storage.manifest import CURATION, SEARCH_LOG
from kgrag.storage.writing import carry_over


def curation_of(version: Version) -> Curation:
    return Curation.read(version.path / CURATION, version.manifest.settings.base_iri)


def search_log_of(version: Version | None) -> list[Reformulation]:
    if version and (version.path / SEARCH_LOG).exists():
        return read_search_log(version.path / SEARCH_LOG, None, lambda _: None)
    return []


def carry_shelves(version: Version, draft: Path, but: set[str]) -> None:
    for shelf in version.manifest.shelves:
        if shelf.folder not in but:
            carry_over(version.path / shelf.folder, draft / shelf.folder)
