"""Puts one task's cases to a way of answering, and scores it."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from kgrag.answers import Failure
from kgrag.api import Graph
from kgrag.datasets.cases import Case
from kgrag.evaluation.metrics import extraction_scores, rewrite_scores, scored_pairs, title_scores
from kgrag.evaluation.results import Row
from kgrag.progress import Observer

_SCORED_FIELD = {"extract": "aspects", "title": "title", "rewrite": "rewrites"}


@dataclass(frozen=True)
class Exam:
    """A task's test cases."""

    task: str
    cases: Sequence[Case]
    observer: Observer

    def sit(self, system: str, graph: Graph, **options: Any) -> tuple[Row, list[Any]]:
        """A graph's row, with what its model cost, and its answers."""
        before = replace(graph.usage)
        answers, seconds = self._timed(
            system, graph.stream(self.task, (case.row for case in self.cases), **options)
        )
        row = self._row(system, [self.scored_part(answer) for answer in answers], seconds)
        row = replace(row, failures=sum(isinstance(answer, Failure) for answer in answers))
        after = graph.usage
        if after.asked == before.asked:
            return row, answers
        asked, tokens = after.asked - before.asked, after.tokens_asked - before.tokens_asked
        # Replies from the cache took no time, so the time is scaled up as if each had been a call.
        calls = after.calls - before.calls
        seconds = round(seconds * asked / calls, 5) if calls else None
        each, share = round(tokens / len(answers), 1), round(asked / len(answers), 3)
        return replace(row, seconds=seconds, tokens=each, asked=share), answers

    def sit_baseline(self, system: str, answer: Callable[[Case], Any]) -> tuple[Row, list[Any]]:
        found, seconds = self._timed(system, map(answer, self.cases))
        return self._row(system, found, seconds), found

    def scored_part(self, answer: Any) -> Any:
        return getattr(answer, _SCORED_FIELD[self.task], None)

    def _timed(self, system: str, answers: Iterable[Any]) -> tuple[list[Any], Any]:
        step, gathered, started = f"{self.task}: {system}", [], time.perf_counter()
        self.observer.begin(step, len(self.cases))
        for answer in answers:
            gathered.append(answer)
            self.observer.advance(step)
        return gathered, round((time.perf_counter() - started) / len(gathered), 5)

    def _row(self, system: str, found: list[Any], seconds: float) -> Row:
        expected = [case.expected for case in self.cases]
        if self.task == "extract":
            truth, own = ([scored_pairs(aspects or {}) for aspects in side] for side in (expected, found))
            scores = extraction_scores(truth, own)
        elif self.task == "title":
            scores = title_scores(expected, [title or "" for title in found])
        else:
            scores = rewrite_scores(expected, [rewrites or [] for rewrites in found])
        return Row(system=system, scores=scores, seconds=seconds)
