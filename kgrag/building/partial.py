"""Changes that rebuild only the categories they touch: an update of listings, and a new curation."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pyarrow

from kgrag.answers import Record
from kgrag.building.comparison import CategoryChange, compare
from kgrag.building.inheritance import carry_shelves, curation_of, search_log_of
from kgrag.building.pipeline import Pipeline
from kgrag.building.plan import Plan
from kgrag.building.revision import Revision
from kgrag.inventory.arrivals import folder_name
from kgrag.inventory.database import database
from kgrag.inventory.listings import DEFAULT_CATEGORY
from kgrag.inventory.shelves import LISTINGS, ids_in
from kgrag.inventory.sources import Source, names_of
from kgrag.ontology.curation import Curation
from kgrag.storage import checksums
from kgrag.storage.folder import Version, version_path
from kgrag.storage.manifest import SHELVES

RELEARN_AFTER = 0.3
"""The share of a category's listings that may change before what it learnt counts as stale."""

# A listing that arrives in another category has moved, unless several categories use its id.
_MOVED = """SELECT any_value(folder), id FROM held
            WHERE id IN (SELECT id FROM arrived) AND id NOT IN (FROM deleted)
            GROUP BY id HAVING count(*) = 1"""
_LEAVING = f"""SELECT folder, id, true AS has_moved
               FROM ({_MOVED}) AS moved(folder, id) ANTI JOIN arrived USING (folder, id)
               UNION SELECT folder, id, false FROM (FROM held UNION ALL FROM arrived)
               WHERE id IN (FROM deleted)"""


@dataclass(frozen=True, kw_only=True)
class Change(Record):
    """What an update or a new curation did. If it did nothing, there is no new version."""

    version: int
    is_new_version: bool = False
    added: int = 0
    replaced: int = 0
    moved: int = 0
    """Of those replaced, the ones that are now in another category."""
    removed: int = 0
    unchanged: int = 0
    skipped: int = 0
    unknown_ids: list[str] = field(default_factory=list)
    """Those to delete that the graph did not have."""
    categories: list[CategoryChange] = field(default_factory=list)
    """Those that were rebuilt or removed."""
    stale: list[str] = field(default_factory=list)
    """The categories for which a full build is due."""


def update(revision: Revision, sources: list[Source], deleted: Sequence[str]) -> Change:
    """Add and replace listings by id, and then remove the deleted ids."""
    before = Version(revision.root)
    arrivals = revision.read(sources, needs_ids=True)
    if not arrivals and revision.skipped:
        raise revision.no_listings(sources)
    leaving, moved = _leaving(revision.draft, before, arrivals, deleted)
    shelved = revision.shelve(arrivals, before, leaving)
    added, replaced, removed, unchanged = (
        sum(getattr(outcome, name) for outcome in shelved.values())
        for name in ("added", "replaced", "removed", "unchanged")
    )
    found = {id for ids in leaving.values() for id in ids}
    change = Change(
        version=before.number,
        added=added - moved,
        replaced=replaced + moved,
        moved=moved,
        removed=removed - moved,
        unchanged=unchanged,
        skipped=revision.skipped,
        unknown_ids=[id for id in dict.fromkeys(deleted) if id not in found],
    )
    if moved and f"{SHELVES}/{folder_name(DEFAULT_CATEGORY)}" in arrivals:
        revision.crew.observer.warn(f'A row with no category moves its listing to "{DEFAULT_CATEGORY}".')
    changed = {folder: outcome for folder, outcome in shelved.items() if outcome.changed}
    if not changed:
        return change
    carry_shelves(before, revision.draft, set(changed))
    shelves = [shelf for shelf in before.manifest.shelves if shelf.folder not in changed]
    shelves += [outcome.shelf for outcome in changed.values() if outcome.shelf]
    drift = {
        s.key: before.manifest.drift.get(s.key, 0) + (changed[s.folder].changed if s.folder in changed else 0)
        for s in shelves
    }
    plan = Plan(
        shelves, revision.draft, before.manifest.settings, curation_of(before), before.manifest.lessons
    )
    stale = [shelf.label for shelf in shelves if drift[shelf.key] > RELEARN_AFTER * shelf.listings]
    return _publish(
        revision,
        before,
        revision.pipeline(plan, before),
        "update",
        names_of(sources),
        drift,
        replace(change, stale=stale),
    )


def apply(revision: Revision, before: Version, curation: Curation, source: str) -> Change:
    """Replace the curation. Vectors are learnt again and rankers are kept, so the way back is exact."""
    manifest, change = before.manifest, Change(version=before.number)
    carry_shelves(before, revision.draft, set())
    plan = Plan(manifest.shelves, revision.draft, manifest.settings, curation, manifest.lessons)
    pipeline = revision.pipeline(plan, before)
    if not pipeline.touched and curation.edits == curation_of(before).edits:
        return change
    return _publish(revision, before, pipeline, "apply", [source], manifest.drift, change)


def _leaving(
    scratch: Path, before: Version, arrivals: dict[str, list[Path]], deleted: Sequence[str]
) -> tuple[dict[str, list[str]], int]:
    """The ids that leave each shelf, and how many of them only move."""
    for shelf in before.manifest.shelves:
        checksums.check(before.path / shelf.folder)
    with database(scratch) as db:
        db.register(
            "shelved",
            ids_in(
                {shelf.folder: [before.path / shelf.folder / LISTINGS] for shelf in before.manifest.shelves}
            ),
        )
        db.register("incoming", ids_in(arrivals))
        db.register("deleted", pyarrow.table({"id": pyarrow.array(deleted, pyarrow.string())}))
        db.execute("CREATE TABLE arrived AS FROM incoming")
        db.execute(
            "CREATE TABLE held AS FROM shelved WHERE id IN (SELECT id FROM arrived UNION FROM deleted)"
        )
        rows = db.execute(_LEAVING).fetchall()
    leaving = defaultdict(list)
    for folder, id, _ in rows:
        leaving[folder].append(id)
    return leaving, sum(has_moved for *_, has_moved in rows)


def _publish(
    revision: Revision,
    before: Version,
    pipeline: Pipeline,
    action: str,
    sources: list[str],
    drift: dict[str, int],
    change: Change,
) -> Change:
    number = revision.publish(pipeline, action, sources, search_log_of(before), drift)
    categories = [compare(key, before.path, version_path(revision.root, number)) for key in pipeline.touched]
    return replace(change, version=number, is_new_version=True, categories=categories)
