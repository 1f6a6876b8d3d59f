"""Turns cases into prompts with the replies that a model should learn."""

import textwrap
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from kgrag import api
from kgrag.answers import Failure
from kgrag.datasets.cases import Case
from kgrag.datasets.dataset import Dataset
from kgrag.llm.replies import aspects_form, pairs_of, rewrites_form, title_form
from kgrag.ontology.word_lists import word_lists
from kgrag.progress import Observer
from kgrag.settings import MAX_TITLE_LENGTH, REWRITES
from kgrag.text.keys import key, tidy
from kgrag.tuning.example import Example

FOLDS = 5


class ExampleWriter:
    """Writes examples from a training split. `graph` is built from all of that split.

    An example's context comes from a graph built without its fold. With its own listing in the graph,
    the context would hold the answer, and the model would learn to trust it blindly.
    """

    def __init__(self, training: Dataset, graph: Path, scratch: Path, observer: Observer) -> None:
        self.training, self._graph, self._scratch, self._observer = training, graph, scratch, observer
        self._blind: dict[frozenset[str], Path] = {}

    def choose(self, cases: Sequence[Case], most: int) -> list[Case]:
        """A random choice that fills one fold after another, so that few graphs need building."""
        distinct = {(case.origin, case.request.text): case for case in cases}.values()
        return sorted(distinct, key=lambda case: self.training.lot(case.origin, "tuning"))[:most]

    def for_training(self, task: str, cases: Sequence[Case], context: Sequence[str]) -> list[Example]:
        if not context:
            return self.for_testing(task, cases, context)
        examples = []
        for fold in range(FOLDS):
            if members := [case for case in cases if self._fold(case.origin) == fold]:
                examples += self._write(
                    task, members, context, self._graph_without(frozenset(case.origin for case in members))
                )
        return examples

    def for_testing(self, task: str, cases: Sequence[Case], context: Sequence[str]) -> list[Example]:
        """For cases that are not in the training split."""
        return self._write(task, cases, context, self._graph)

    def _fold(self, origin: str) -> int:
        return int(self.training.lot(origin, "tuning") * FOLDS)

    def _graph_without(self, origins: frozenset[str]) -> Path:
        if origins not in self._blind:
            rest = self.training.without(origins)
            is_whole = (len(rest.listings), len(rest.log)) == (
                len(self.training.listings),
                len(self.training.log),
            )
            path = self._scratch / f"fold-{len(self._blind)}.kg"
            self._blind[origins] = self._graph if is_whole else rest.build(path, self._observer)
        return self._blind[origins]

    def _write(self, task: str, cases: Sequence[Case], context: Sequence[str], graph: Path) -> list[Example]:
        answers = api.open(graph).stream(
            task, (case.row for case in cases), context=context, show_prompt=True
        )
        pairs = [
            (case, answer)
            for case, answer in zip(cases, answers, strict=True)
            if not isinstance(answer, Failure)
        ]
        return [Example(answer.prompt, self._reply(task, case, answer)) for case, answer in pairs]

    def _reply(self, task: str, case: Case, answer: Any) -> str:
        if task == "title":
            title = textwrap.shorten(case.expected, MAX_TITLE_LENGTH, placeholder="")
            return title_form(MAX_TITLE_LENGTH).write(title)
        if task == "rewrite":
            # A log row has one target and a reply has five, so the graph's own rewrites fill it up.
            rewrites = {key(query): query for query in (*answer.rewrites, case.expected)}
            ordered = [rewrites.pop(key(case.expected)), *rewrites.values()]
            return rewrites_form(REWRITES, len(case.request.text)).write(ordered[:REWRITES])
        lists = word_lists()
        aspects = {
            tidy(name): [tidy(value) for value in values if not lists.is_placeholder(value)]
            for name, values in sorted(
                case.expected.items(), key=lambda aspect: -self._aspect_counts[key(aspect[0])]
            )
            if key(name) not in lists.item_aspects
        }
        return aspects_form().write(pairs_of(aspects))

    @cached_property
    def _aspect_counts(self) -> Counter[str]:
        """Replies give the commonest aspects first, since they have room for only so many."""
        return Counter(key(name) for listing in self.training.listings for name in listing.aspects)
