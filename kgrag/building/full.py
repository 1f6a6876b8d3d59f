"""A full build, which counts and learns everything afresh."""

from contextlib import suppress
from pathlib import Path

from kgrag.building.inheritance import carry_shelves, curation_of, search_log_of
from kgrag.building.plan import Plan
from kgrag.building.revision import Revision
from kgrag.building.search_log import Reformulation
from kgrag.errors import GraphError
from kgrag.inventory.sources import Source, names_of
from kgrag.ontology.curation import Curation
from kgrag.settings import Settings
from kgrag.storage.folder import Version, current_if_any, version_numbers, version_path
from kgrag.storage.manifest import CURATION, Shelf


def predecessor(root: Path, needs_curation: bool) -> Version | None:
    """The version that a build inherits from. A build may be mending damage, so it can be an older one."""
    if not version_numbers(root):
        return None
    try:
        return Version(root)
    except GraphError as error:
        fault = error
    current = version_path(root, current_if_any(root) or version_numbers(root)[-1]) / CURATION
    for number in reversed(version_numbers(root)):
        with suppress(GraphError, OSError):
            older = Version(root, number)
            if not needs_curation or (older.path / CURATION).read_bytes() == current.read_bytes():
                return older
    if needs_curation:
        raise GraphError(
            f"The curation of {root} may be lost. Give it with --ontology, or build a new folder. {fault}"
        )
    return None


def shelves_of(revision: Revision, sources: list[Source]) -> list[Shelf]:
    shelves = [
        outcome.shelf
        for outcome in revision.shelve(revision.read(sources), None, {}).values()
        if outcome.shelf
    ]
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
    revision.columns = sources[0].columns if sources else revision.columns
    plan = Plan(shelves_of(revision, sources), revision.draft, settings, curation, {})
    revision.publish(revision.pipeline(plan, None), "build", names_of(sources), log, {})


def relearn(revision: Revision) -> None:
    """A full build from the listings that the graph holds."""
    before = Version(revision.root)
    revision.columns = before.manifest.columns
    carry_shelves(before, revision.draft, set())
    plan = Plan(before.manifest.shelves, revision.draft, before.manifest.settings, curation_of(before), {})
    revision.publish(revision.pipeline(plan, None), "relearn", [], search_log_of(before), {})
