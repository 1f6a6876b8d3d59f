"""The paper's four settings: a model zero-shot and tuned, each without and with the graph's context."""

import gc
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from kgrag import api
from kgrag.answering.tasks import DEFAULT_CONTEXT
from kgrag.evaluation.exam import Exam
from kgrag.evaluation.results import Row
from kgrag.settings import Model, Tuning
from kgrag.tuning.tune import Tuned, train_adapter
from kgrag.tuning.writer import ExampleWriter


class FourSettings:
    """Measures one model. Its cap on calls holds for all the settings and tasks together."""

    def __init__(
        self, model: Model, graph: Path, writer: ExampleWriter, tuning: Tuning | None, work: Path
    ) -> None:
        # The grounded rows reuse the raw rows' replies, so there is always a cache.
        self._model = (
            model if model.endpoint and model.cache else replace(model, cache=work / "replies.sqlite")
        )
        self._graph, self._writer, self._tuning, self._work = graph, writer, tuning, work
        self.calls = 0

    def rows(self, exam: Exam, context: Sequence[str] | None) -> Iterator[Row]:
        contexts = dict.fromkeys([(), DEFAULT_CONTEXT[exam.task] if context is None else tuple(context)])
        for kinds in contexts:
            yield from self._sit(exam, "Zero-shot", self._model.name, kinds)
        for kinds in contexts:
            if self._tuning and (adapter := self._tune(exam, kinds, self._tuning)):
                yield from self._sit(exam, "Tuned", adapter, kinds)

    def _sit(self, exam: Exam, stage: str, name: str, kinds: Sequence[str]) -> list[Row]:
        """The raw answers. With context, also the same replies as kgrag gives them."""
        gc.collect()  # a GPU may have no room for the last model beside this one
        cap = self._model.max_calls
        graph = api.open(self._graph, replace(self._model, name=name, max_calls=cap and cap - self.calls))
        system = f"{stage} with context" if kinds else stage
        rows = [exam.sit(system, graph, raw=True, context=kinds)[0]]
        if kinds:
            rows.append(exam.sit(f"{system}, grounded", graph, context=kinds)[0])
            rows.append(
                exam.sit(f"{system}, grounded, only unsure", graph, context=kinds, only_unsure=True)[0]
            )
        self.calls += graph.usage.calls
        return rows

    def _tune(self, exam: Exam, kinds: Sequence[str], tuning: Tuning) -> str | None:
        """The adapter's folder, or None if the task has nothing to learn from."""
        gc.collect()
        task, training = exam.task, self._writer.training
        examples = self._writer.for_training(
            task, self._writer.choose(training.cases(task), tuning.examples), kinds
        )
        if not examples:
            return None
        folder = str(self._work / "-".join([task, *kinds, "adapter"]))
        plan = Tuned(
            folder=folder,
            task=task,
            context=list(kinds),
            examples=len(examples),
            test_examples=0,
            model=self._model.name,
        )
        return train_adapter(plan, examples, [], tuning, training.settings.seed, exam.observer).folder
