"""Makes a version's categories, learners, router and store, side by side and only as needed."""

from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import Future
from functools import partial
from pathlib import Path

from kgrag.building import jobs
from kgrag.building.plan import Plan
from kgrag.building.workers import Crew, results
from kgrag.errors import InputError
from kgrag.graph.model import Edges, Nodes
from kgrag.graph.rdf import quads
from kgrag.graph.recipe import Recipe
from kgrag.graph.store import STORE, load_store
from kgrag.linking.router import Router, Vocabulary
from kgrag.ontology.iris import iri
from kgrag.storage.folder import Version
from kgrag.storage.manifest import CATEGORIES, WHOLE_SHOP, CategoryEntry, category_folder
from kgrag.storage.records import load, save
from kgrag.storage.writing import carry_over

MOST_PATCHED = 0.25
"""Removing a graph takes twice as long as loading it, so past this share the store is loaded afresh."""


class Pipeline:
    """Fills `draft`. What the plan leaves as it was `before` is linked from there."""

    def __init__(
        self, plan: Plan, draft: Path, before: Version | None, crew: Crew, embedder: str, has_store: bool
    ) -> None:
        self.plan, self._draft, self._before, self._crew, self._embedder = plan, draft, before, crew, embedder
        self._has_store = has_store
        old = [*before.manifest.categories, before.manifest.whole_shop] if before else []
        self._old = {entry.key: entry for entry in old if entry}
        self._kept = {
            recipe.key: self._old[recipe.key]
            for recipe in plan.recipes
            if recipe.key in self._old and self._old[recipe.key].ingredients == plan.ingredients(recipe)
        }
        self.due = [recipe for recipe in plan.recipes if recipe.key not in self._kept]
        changed = dict.fromkeys([*(recipe.key for recipe in self.due), *self._old])
        self.touched = [key for key in changed if key not in self._kept and key != WHOLE_SHOP]
        """The keys of the categories that are new, rebuilt or gone."""

    def run(self, keep_vectors: bool) -> list[CategoryEntry]:
        """The entry of each recipe, in the plan's order."""
        made = {entry.key: entry for entry in self.count()}
        entries = [(self._kept | made)[recipe.key] for recipe in self.plan.recipes]
        if not any(entry.nodes for entry in entries):
            if (least := self.plan.settings.min_count) > 1:
                raise InputError(f"No aspect value is in {least} listings. Lower --min-count.")
            self._crew.observer.warn("The listings have no aspects, so the graph can only write titles.")
        pending = self.learn(keep_vectors)
        if self._before:
            taught = {lesson.learner for lesson in self._before.manifest.lessons.values()}
            for folder in (*taught, *(entry.folder for entry in self._kept.values())):
                carry_over(self._before.path / folder, self._draft / folder)
        categories = [entry for entry in entries if entry.key != WHOLE_SHOP]
        if self._has_store:
            self._load_store(categories)
        results(pending)
        vocabularies = [load(Vocabulary, self._draft / entry.folder) for entry in categories]
        save(Router.of(vocabularies, [entry.listings for entry in categories]), self._draft)
        return entries

    def count(self) -> list[CategoryEntry]:
        (self._draft / CATEGORIES).mkdir()
        calls = [(recipe, self._folder(recipe), self.plan.ingredients(recipe)) for recipe in self.due]
        return results(self._crew.start("Counting", jobs.count_category, calls))

    def learn(self, keep_vectors: bool) -> list[Future[None]]:
        """Start all that follows from the counts, the longest jobs first."""
        plan, before, entries = self.plan, self._before, self.plan.curation.entries
        pupils = defaultdict(list)
        for recipe in sorted(self.due, key=lambda recipe: -recipe.listings):
            if not before or recipe.key not in before.manifest.lessons:
                pupils[self._draft / plan.lessons[recipe.key].learner].append(self._folder(recipe))

        def earlier(recipe: Recipe) -> Path | None:
            is_kept = keep_vectors and recipe.key in self._old
            return before.path / category_folder(recipe.key) if before and is_kept else None

        lessons = [(folders, learner, entries, plan.settings.seed) for learner, folders in pupils.items()]
        walks = [(recipe, self._folder(recipe), self._embedder, earlier(recipe)) for recipe in self.due]
        return [
            *self._crew.start("Learning", jobs.train_categories, lessons),
            *self._crew.start(
                "Indexing", jobs.index_category, [(self._folder(recipe), entries) for recipe in self.due]
            ),
            *self._crew.start("Embedding", jobs.embed_category, walks),
        ]

    def _folder(self, recipe: Recipe) -> Path:
        return self._draft / category_folder(recipe.key)

    def _load_store(self, categories: list[CategoryEntry]) -> None:
        step, base = "Loading the store", self.plan.settings.base_iri
        stale = [entry for key, entry in self._old.items() if key not in self._kept and key != WHOLE_SHOP]
        triples = sum(entry.triples for entry in categories)
        is_little = sum(entry.triples for entry in stale) <= MOST_PATCHED * triples
        before = self._before.path / STORE if self._before and is_little else None
        due = [entry for entry in categories if not before or entry.key not in self._kept]

        def lines() -> Iterator[str]:
            for folder in (self._draft / entry.folder for entry in due):
                yield from quads(load(Nodes, folder), load(Edges, folder), base)

        observer = self._crew.observer
        observer.begin(step, sum(entry.triples for entry in due))
        graphs = [iri(base, entry.key) for entry in stale]
        load_store(self._draft / STORE, lines(), partial(observer.advance, step), before, graphs)
