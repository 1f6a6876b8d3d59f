"""The paper's four settings: a model zero-shot and tuned, each without and with the graph's context."""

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


def model_rows(
    exam: Exam,
    graph: Path,
    model: Model,
    context: Sequence[str] | None,
    tuning: Tuning | None,
    writer: ExampleWriter,
    work: Path,
) -> Iterator[Row]:
    """Each setting's raw answers. After each one with context come the same replies as kgrag gives them."""
    kinds = DEFAULT_CONTEXT[exam.task] if context is None else tuple(context)
    # The grounded rows reuse the raw rows' replies, so there is always a cache.
    model = replace(model, cache=model.cache if model.endpoint and model.cache else work / "replies.sqlite")
    for stage in ("Zero-shot", "Tuned") if tuning else ("Zero-shot",):
        for own in dict.fromkeys([(), kinds]):
            name = model.name
            if tuning and stage == "Tuned":
                name = str(work / "-".join([exam.task, *own, "adapter"]))
                cases = writer.choose(writer.training.cases(exam.task), tuning.examples)
                examples = writer.for_training(exam.task, cases, own)
                if not examples:
                    return
                plan = Tuned(
                    folder=name,
                    task=exam.task,
                    context=list(own),
                    examples=len(examples),
                    test_examples=0,
                    model=model.name,
                )
                train_adapter(plan, examples, [], tuning, writer.training.settings.seed, exam.observer)
            opened = api.open(graph, replace(model, name=name))
            system = f"{stage} with context" if own else stage
            yield exam.sit(system, opened, raw=True, context=own)[0]
            if own:
                yield exam.sit(f"{system}, grounded", opened, context=own)[0]
                yield exam.sit(f"{system}, grounded, only unsure", opened, context=own, only_unsure=True)[0]
