"""Runs a task over many inputs, in order. An input that fails never stops the others."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from kgrag.answering.catalogue import Catalogue
from kgrag.answering.category import Category
from kgrag.answering.consultation import Consultation
from kgrag.answering.helpers import Helpers
from kgrag.answering.prompts import Answered
from kgrag.answering.tasks import Ask, ModelTask, Task
from kgrag.answers import NOTHING_KNOWN, Answer
from kgrag.context.templates import Templates
from kgrag.errors import BadRow, InputError, KgragError, ModelError
from kgrag.llm.client import Client
from kgrag.settings import SMALL_CATEGORY, Prompting
from kgrag.storage.manifest import Manifest
from kgrag.tasks.request import Input, Request
from kgrag.tasks.subject import Subject

CHUNK = 256
CHUNK_WITH_MODEL = 128


class Runner:
    """Answers from one graph, with or without a model."""

    def __init__(self, catalogue: Catalogue, templates: Templates, client: Client | None) -> None:
        self._catalogue, self._templates, self.client = catalogue, templates, client
        self._helpers = Helpers()

    def run(
        self, task: Task[Any], inputs: Iterable[Input | BadRow], shared: Request, prompting: Prompting
    ) -> Iterator[Answer | KgragError]:
        """An answer or an error for each input. What would fail them all is raised instead."""
        if shared.category:
            nodes = self._catalogue.named(shared.category).nodes
            for name in shared.aspects:
                nodes.require_aspect(name)
        if self.client is None and (prompting.raw or (isinstance(task, Ask) and not prompting.show_prompt)):
            raise ModelError(
                "This needs a language model. Give --model, and --base-url if it is at an endpoint."
            )
        consultation = None
        if isinstance(task, ModelTask) and (self.client or prompting.show_prompt):
            consultation = Consultation(task, prompting, self._templates, self.client)
        requests = (_request(shared, given, task) for given in inputs)
        chunks = iter(lambda: list(islice(requests, CHUNK_WITH_MODEL if self.client else CHUNK)), [])
        if consultation:
            for chunk in chunks:
                yield from consultation.answers(self._answered(task, chunk))
        else:
            here, there = partial(self.answers, task), partial(_answers_elsewhere, self._catalogue.path, task)
            if len(self._templates.folders) > 1:  # a helper would read the user's rules at another moment
                yield from chain.from_iterable(map(here, chunks))
            else:
                yield from self._helpers.map(here, there, chunks)

    def answers(self, task: Task[Any], requests: Sequence[Request | InputError]) -> list[Answer | InputError]:
        return [
            item.answer if isinstance(item, Answered) else item for item in self._answered(task, requests)
        ]

    def _answered(
        self, task: Task[Any], requests: Sequence[Request | InputError]
    ) -> list[Answered | InputError]:
        """The graph's own answers. The inputs of one category are answered together."""
        answered: dict[int, Answered | InputError] = {}
        groups: dict[Category, dict[int, Subject]] = defaultdict(dict)
        for at, request in enumerate(requests):
            try:
                if isinstance(request, InputError):
                    raise request
                if category := self._catalogue.category_for(request):
                    groups[category][at] = category.subject(request)
                else:
                    empty = task.result(input=request.text, category=None, note=NOTHING_KNOWN)
                    answered[at] = Answered(self._catalogue[0], self._catalogue[0].subject(request), empty)
            except InputError as error:
                answered[at] = error
        for category, subjects in groups.items():
            answers = self._widened(task, category, list(subjects.values()))
            for (at, subject), answer in zip(subjects.items(), answers, strict=True):
                answered[at] = (
                    answer if isinstance(answer, InputError) else Answered(category, subject, answer)
                )
        return [answered[at] for at in range(len(requests))]

    def _widened(self, task: Task[Any], category: Category, subjects: list[Subject]) -> Iterable[Any]:
        answers = task.answer_all(category, subjects)
        is_small = task.draws_on_whole_shop and category.nodes.listings < SMALL_CATEGORY
        if not is_small or not (shop := self._catalogue.whole_shop):
            return answers
        wider = task.answer_all(shop, [shop.subject(subject.request) for subject in subjects])
        return [
            answer if isinstance(answer, InputError) else task.widened(answer, more, category)
            for answer, more in zip(answers, wider, strict=True)
        ]


def _request(shared: Request, given: Input | BadRow, task: Task[Any]) -> Request | InputError:
    try:
        return shared.filled(given, task.text_fields)
    except InputError as error:
        return error


def _answers_elsewhere(
    version: Path, task: Task[Any], requests: Sequence[Request | InputError]
) -> list[Answer | InputError]:
    """What a helper process runs."""
    return _runner(version, version.stat().st_ctime_ns).answers(task, requests)


@lru_cache(maxsize=1)
def _runner(version: Path, _stamp: int) -> Runner:
    templates = Templates()
    return Runner(Catalogue(version, Manifest.read(version), templates), templates, None)
