"""Runs a task over many inputs, in order. An input that fails never stops the others."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from kgrag.answering.catalogue import Catalogue
from kgrag.answering.category import Category
from kgrag.answering.prompts import Case, Prompter
from kgrag.answering.tasks import DEFAULT_CONTEXT, Ask, ModelTask, Result, Task
from kgrag.answers import NOTHING_KNOWN
from kgrag.context.templates import Templates
from kgrag.errors import BadRow, InputError, KgragError, ModelError, ReplyError
from kgrag.llm.adapter import AdapterNote
from kgrag.llm.backend import Completion, Prompt
from kgrag.llm.client import Client
from kgrag.settings import Prompting
from kgrag.tasks.request import Input, Request
from kgrag.tasks.subject import Subject
from kgrag.text.length import estimate_tokens

CHUNK = 512
CHUNK_WITH_MODEL = 128
_NO_WINDOW = 1 << 20


class Runner:
    """Answers from one graph, with or without a model."""

    def __init__(self, catalogue: Catalogue, templates: Templates, client: Client | None) -> None:
        self._catalogue, self._templates, self.client = catalogue, templates, client

    def run(
        self, task: Task[Result], inputs: Iterable[Input | BadRow], shared: Request, prompting: Prompting
    ) -> Iterator[Result | KgragError]:
        """An answer or an error for each input. What would fail them all is raised instead."""
        if shared.category:
            nodes = self._catalogue.named(shared.category).nodes
            for name in shared.aspects:
                nodes.require_aspect(name)
        if self.client is None and (prompting.raw or (isinstance(task, Ask) and not prompting.show_prompt)):
            raise ModelError(
                "This needs a language model. Give --model, and --base-url if it is at an endpoint."
            )
        remaining = iter(inputs)
        while chunk := list(islice(remaining, CHUNK_WITH_MODEL if self.client else CHUNK)):
            cases = self.cases(task, chunk, shared)
            if isinstance(task, ModelTask) and (self.client or prompting.show_prompt):
                yield from self._consult(task, cases, prompting)
            else:
                yield from (_answer_of(case) for case in cases)

    def cases(
        self, task: Task[Any], inputs: Sequence[Input | BadRow], shared: Request
    ) -> list[Case | InputError]:
        """The graph's own answers. The inputs of one category are answered together."""
        cases: dict[int, Case | InputError] = {}
        groups: dict[Category, dict[int, Subject]] = defaultdict(dict)
        for at, given in enumerate(inputs):
            try:
                request = shared.filled(given, task.text_fields)
                if category := self._catalogue.category_for(request):
                    groups[category][at] = category.subject(request)
                else:
                    empty = task.result(input=request.text, category=None, note=NOTHING_KNOWN)
                    cases[at] = Case(self._catalogue[0], self._catalogue[0].subject(request), empty)
            except InputError as error:
                cases[at] = error
        for category, subjects in groups.items():
            answers = task.answer_all(category, list(subjects.values()))
            for (at, subject), answer in zip(subjects.items(), answers, strict=True):
                cases[at] = answer if isinstance(answer, InputError) else Case(category, subject, answer)
        return [cases[at] for at in range(len(inputs))]

    def prompter(self) -> Prompter:
        if self.client is None:
            return Prompter(self._templates, _NO_WINDOW, estimate_tokens)
        return Prompter(self._templates, self.client.backend.window, self.client.backend.count_tokens)

    def _consult(
        self, task: ModelTask[Any], cases: list[Case | InputError], prompting: Prompting
    ) -> list[Any]:
        """The answers once the model has had its say."""
        results, prompter, kinds = (
            list(map(_answer_of, cases)),
            self.prompter(),
            self._context_kinds(task, prompting),
        )
        asked: dict[int, tuple[Case, Prompt]] = {}
        for at, case in enumerate(cases):
            if isinstance(case, Case) and (not prompting.only_unsure or task.is_unsure(case.answer)):
                try:
                    asked[at] = case, prompter.prompt(task, case, kinds)
                except InputError as error:
                    results[at] = error
        if self.client:
            outcomes = self.client.complete(
                [prompt for _, prompt in asked.values()], lambda reply: _is_usable(task, reply)
            )
            for (at, (case, _)), outcome in zip(asked.items(), outcomes, strict=True):
                results[at] = (
                    outcome
                    if isinstance(outcome, ReplyError)
                    else _merged(task, case, outcome, prompting.raw)
                )
        for at, (_, prompt) in asked.items():
            if prompting.show_prompt and not isinstance(results[at], KgragError):
                results[at] = replace(results[at], prompt=prompt.text)
        return results

    def _context_kinds(self, task: ModelTask[Any], prompting: Prompting) -> Sequence[str]:
        """The user's choice, or else what the adapter was tuned with, or else the task's default."""
        note = AdapterNote.read(Path(self.client.model.name)) if self.client else None
        tuned = note.context if note and note.task == task.name else None
        return next(
            kinds for kinds in (prompting.context, tuned, DEFAULT_CONTEXT[task.name]) if kinds is not None
        )


def _answer_of(case: Case | InputError) -> Any:
    return case.answer if isinstance(case, Case) else case


def _read(task: ModelTask[Any], completion: Completion) -> Any:
    if form := task.form(Request()):
        return form.read(completion)
    if not completion.text.strip():
        raise ReplyError("The model's reply is empty.")
    return completion


def _is_usable(task: ModelTask[Any], completion: Completion) -> bool:
    try:
        _read(task, completion)
    except ReplyError:
        return False
    return True


def _merged(task: ModelTask[Any], case: Case, completion: Completion, raw: bool) -> Any:
    """A reply that cannot be read leaves the graph's answer standing, where there is one."""
    try:
        said = _read(task, completion)
    except ReplyError as error:
        return (
            error
            if raw or isinstance(task, Ask)
            else replace(case.answer, note=f"This is the graph's answer. {error}")
        )
    if raw:
        return task.raw(case.answer, said)
    if case.answer.category is None and not isinstance(task, Ask):
        return case.answer
    return task.grounded(case.answer, said, case.category, case.subject)
