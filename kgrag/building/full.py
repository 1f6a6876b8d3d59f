"""A full build, which counts and learns everything afresh."""

from pathlib import Path

from kgrag.building.inheritance import carry_shelves, curation_of, search_log_of
from kgrag.building.plan import Plan
from kgrag.building.revision import Revision
from kgrag.building.search_log import Reformulation
from kgrag.errors import GraphError
from kgrag.inventory.sources import Source, names_of
from kgrag.ontology.curation import Curation
from kgrag.settings import Settings
from kgrag.storage.folder import Version, version_numbers
from kgrag.storage.manifest import Shelf


def newest_readable(root: Path) -> Version | None:
    """The version that a build inherits from. A build may be mending damage, so it can be an older one."""
    if not version_numbers(root):
        return None
    for number in (None, *reversed(version_numbers(root))):
        try:
            return Version(root, number)
        except GraphError as error:
            fault = error
    raise GraphError(
        f"No version of {root} can be read, so its curation would be lost. Build into a new folder. {fault}"
    )


def shelves_of(revision: Revision, sources: list[Source]) -> list[Shelf]:
    shelves = [own.shelf for own in revision.shelve(revision.read(sources), None, {}).values() if own.shelf]
    if not shelves:
        raise revision.no_listings(sources)
    return shelves


def build(
    revision: Revision,
    sources: list[Source],
    settings: Settings,
    curation: Curation,
    log: list[Reformulation],
) -> None:
    plan = Plan(shelves_of(revision, sources), revision.draft, settings, curation, {})
    revision.publish(revision.pipeline(plan, None), "build", names_of(sources), log, {})


def relearn(revision: Revision) -> None:
    """A full build from the listings that the graph holds."""
    before = Version(revision.root)
    carry_shelves(before, revision.draft, set())
    plan = Plan(before.manifest.shelves, revision.draft, before.manifest.settings, curation_of(before), {})
    revision.publish(revision.pipeline(plan, None), "relearn", [], search_log_of(before), {})
