"""One change to a graph folder, from taking its lock to publishing a version."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial
from importlib.metadata import version as library_version
from pathlib import Path

from kgrag.answering.catalogue import Catalogue
from kgrag.building.pipeline import Pipeline
from kgrag.building.plan import Plan
from kgrag.building.reading import read_source
from kgrag.building.search_log import Reformulation, learn_switches, write_search_log
from kgrag.building.spark import spark_crew
from kgrag.building.workers import Crew, local_crew, results
from kgrag.context.templates import Templates
from kgrag.embedding.training import available_embedder
from kgrag.errors import BadRow, InputError, unknown_name
from kgrag.inventory.shelves import Shelved, shelve
from kgrag.inventory.sources import Source, names_of
from kgrag.progress import Observer
from kgrag.settings import ENGINES, Columns
from kgrag.storage.folder import Version, current_if_any
from kgrag.storage.manifest import CURATION, SEARCH_LOG, SHELVES, SKIPPED, WHOLE_SHOP, Manifest
from kgrag.storage.records import save
from kgrag.storage.writing import publish, scratch_folder, sole_writer

_LIBRARIES = ("kgrag", "duckdb", "gensim", "lightgbm", "numpy", "pyoxigraph", "spacy")


class Revision:
    """A version in the making. Unless it is published, it leaves no trace."""

    def __init__(self, root: Path, crew: Crew) -> None:
        self.root, self.crew, self.draft = root, crew, scratch_folder(root)
        self.skipped, self.first_skipped, self.embedder = 0, "", available_embedder()
        self.columns, self._parent = Columns(), current_if_any(root)
        (self.draft / SHELVES).mkdir()
        (self.draft / SKIPPED).touch()

    def skip(self, row: BadRow) -> None:
        self.skipped, self.first_skipped = self.skipped + 1, self.first_skipped or str(row)
        with (self.draft / SKIPPED).open("a", encoding="utf-8", errors="replace") as report:
            print(row, file=report)
        self.crew.observer.skip(row)

    def read(self, sources: list[Source], needs_ids: bool = False) -> dict[str, list[Path]]:
        """The files of arrivals for each shelf's folder. Several files are read side by side."""
        folder, observer = scratch_folder(self.root), self.crew.observer
        calls = [(source, number, folder, needs_ids) for number, source in enumerate(sources)]
        are_files = all(isinstance(source.content, Path) for source in sources)
        if are_files and (len(sources) > 1 or self.crew.is_remote):
            outcomes = results(self.crew.start("Reading", read_source, calls))
        else:
            observer.begin("Reading", None)
            outcomes = [read_source(*call, self.skip, partial(observer.advance, "Reading")) for call in calls]
        alike = defaultdict(list)
        for source, (description, bad) in zip(sources, outcomes, strict=True):
            alike[description].append(source)
            for row in bad:
                self.skip(row)
        for description, group in alike.items():
            observer.note(f"{', '.join(names_of(group))}: {description}")
        return {
            f"{SHELVES}/{path.name}": sorted(path.iterdir())
            for path in sorted(folder.iterdir())
            if path.is_dir()
        }

    def no_listings(self, sources: list[Source]) -> InputError:
        given = ", ".join(names_of(sources)) or "what was given"
        nothing = "Only a header or nothing is there"
        cause = f"The first bad row is {self.first_skipped}" if self.skipped else nothing
        return InputError(f"There are no listings in {given}. {cause}.")

    def shelve(
        self, arrivals: Mapping[str, list[Path]], before: Version | None, leaving: Mapping[str, Sequence[str]]
    ) -> dict[str, Shelved]:
        held = (
            {shelf.folder: before.path / shelf.folder for shelf in before.manifest.shelves} if before else {}
        )
        folders = sorted({*arrivals, *leaving})
        calls = [
            (self.draft / folder, arrivals.get(folder, []), held.get(folder), leaving.get(folder, []))
            for folder in folders
        ]
        shelved = dict(zip(folders, results(self.crew.start("Sorting", shelve, calls)), strict=True))
        for row in (row for outcome in shelved.values() for row in outcome.repeated):
            self.skip(row)
        return shelved

    def pipeline(self, plan: Plan, before: Version | None, has_store: bool = True) -> Pipeline:
        self.columns = before.manifest.columns if before else self.columns
        if not plan.recipes:
            raise InputError("That would leave the graph with no listings, so nothing was changed.")
        return Pipeline(plan, self.draft, before, self.crew, self.embedder, has_store)

    def publish(
        self,
        pipeline: Pipeline,
        action: str,
        sources: list[str],
        log: list[Reformulation],
        drift: dict[str, int],
    ) -> int:
        plan, entries = pipeline.plan, pipeline.run(keep_vectors=action == "update")

        def manifest() -> Manifest:
            return Manifest(
                built=datetime.now(UTC).isoformat(timespec="seconds"),
                action=action,
                parent=self._parent,
                settings=plan.settings,
                columns=self.columns,
                sources=sources,
                skipped=self.skipped,
                embedder=self.embedder,
                libraries={name: library_version(name) for name in (*_LIBRARIES, self.embedder.lower())},
                shelves=list(plan.shelves),
                categories=[entry for entry in entries if entry.key != WHOLE_SHOP],
                whole_shop=next((entry for entry in entries if entry.key == WHOLE_SHOP), None),
                lessons=plan.lessons,
                drift=drift,
                entries=plan.curation.entries,
            )

        save(learn_switches(log, Catalogue(self.draft, manifest(), Templates()), self.skip), self.draft)
        if log:
            write_search_log(log, self.draft / SEARCH_LOG)
        plan.curation.write(self.draft / CURATION)
        manifest().write(self.draft)
        return publish(self.root, self.draft)


@contextmanager
def revising(root: Path, observer: Observer, engine: str = ENGINES[0]) -> Iterator[Revision]:
    if engine not in ENGINES:
        raise unknown_name("kgrag", "engine", engine, ENGINES)
    with sole_writer(root), spark_crew(root, observer) if engine == "spark" else local_crew(observer) as crew:
        yield Revision(root, crew)
