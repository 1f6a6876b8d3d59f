"""Decides what categories a version has, and what each is made from."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from kgrag.graph.recipe import Effort, Recipe
from kgrag.ontology.curation import Curation
from kgrag.ontology.iris import digest
from kgrag.settings import SMALL_CATEGORY, Settings
from kgrag.storage.manifest import LEARNERS, WHOLE_SHOP, Lesson, Shelf

OWN_LEARNER_FROM = 1_000
MOST_OWN_LEARNERS = 4
"""The largest categories get their own tagger and ranker, and the full effort. The rest learn together."""
EFFORT_TO_SHARE = Effort(sample=600_000, walks=1_600_000)
LEAST_EFFORT = Effort(sample=3_000, walks=15_000)
MOST_POOLED = 10_000


class Plan:
    """`lessons` has those of an earlier version, which are kept."""

    def __init__(
        self,
        shelves: Sequence[Shelf],
        home: Path,
        settings: Settings,
        curation: Curation,
        lessons: Mapping[str, Lesson],
    ) -> None:
        """`home` is the version that has the shelves."""
        self.shelves, self.settings, self.curation, self._home = shelves, settings, curation, home
        self._members: dict[str, list[Shelf]] = defaultdict(list)
        for shelf in sorted(shelves, key=lambda shelf: (-shelf.listings, shelf.key)):
            name = curation.edits.resolve((shelf.key,))
            if curation.edits.admits(name):
                self._members[name[0]].append(shelf)
        recipes = sorted(map(self._recipe, self._members), key=lambda recipe: (-recipe.listings, recipe.key))
        if len(recipes) > 1 and recipes[-1].listings < SMALL_CATEGORY:
            recipes += self._whole_shop(recipes)
        self.lessons = {
            **_lessons([recipe for recipe in recipes if recipe.key not in lessons], len(recipes)),
            **lessons,
        }
        self.recipes = [
            replace(recipe, effort=Effort(self.lessons[recipe.key].sample, self.lessons[recipe.key].walks))
            for recipe in recipes
        ]

    def ingredients(self, recipe: Recipe) -> str:
        checksums = [shelf.checksum for shelf in self._members[recipe.key]]
        return digest(repr([checksums, recipe.edits.to_json(), recipe.entries]))

    def _recipe(self, key: str) -> Recipe:
        shelves, edits = self._members[key], self.curation.edits.of_category(key)
        namesake = next((shelf for shelf in shelves if shelf.key == key), shelves[0])
        return Recipe(
            key=key,
            label=edits.labels.get((key,), namesake.label),
            shelves=[self._home / shelf.folder for shelf in shelves],
            listings=sum(shelf.listings for shelf in shelves),
            settings=self.settings,
            edits=edits,
            entries=self.curation.entries,
        )

    def _whole_shop(self, recipes: list[Recipe]) -> list[Recipe]:
        """What small categories draw on: each other, and larger ones while there is room."""
        pooled, size = [], 0
        for recipe in reversed(recipes):
            if (size := size + recipe.listings) <= MOST_POOLED:
                pooled.append(recipe.key)
        if len(pooled) < 2:
            return []
        self._members[WHOLE_SHOP] = [shelf for key in pooled for shelf in self._members[key]]
        return [replace(self._recipe(WHOLE_SHOP), label="The whole shop")]


def _lessons(recipes: list[Recipe], categories: int) -> dict[str, Lesson]:
    """For categories that have learnt nothing yet."""
    full, shared = Effort(), f"{LEARNERS}/{digest(repr([recipe.key for recipe in recipes]))}"
    sample = min(max(EFFORT_TO_SHARE.sample // max(categories, 1), LEAST_EFFORT.sample), full.sample)
    walks = min(max(EFFORT_TO_SHARE.walks // max(categories, 1), LEAST_EFFORT.walks), full.walks)
    lessons = {recipe.key: Lesson(shared, sample, walks) for recipe in recipes}
    for large in recipes[:MOST_OWN_LEARNERS]:
        if large.listings >= OWN_LEARNER_FROM and large.key != WHOLE_SHOP:
            lessons[large.key] = Lesson(f"{LEARNERS}/{digest(large.key)}", full.sample, full.walks)
    return lessons
