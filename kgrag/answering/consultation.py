"""Puts the graph's answers to a language model, and merges its replies into them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from kgrag.answering.prompts import Answered, Prompter
from kgrag.answering.tasks import DEFAULT_CONTEXT, Ask, ModelTask
from kgrag.answers import Answer
from kgrag.context.builder import Size
from kgrag.context.templates import Templates
from kgrag.errors import InputError, KgragError, ReplyError
from kgrag.llm.adapter import AdapterNote
from kgrag.llm.backend import Completion, Prompt
from kgrag.llm.client import Client
from kgrag.settings import Prompting
from kgrag.text.length import estimate_tokens

TOKENS = 300
"""For the neighbours and similar values in a prompt."""
_NO_WINDOW = 1 << 20


class Consultation:
    """One task's use of a model. With no model, it only shows the prompts."""

    def __init__(
        self, task: ModelTask[Answer], prompting: Prompting, templates: Templates, client: Client | None
    ) -> None:
        self._task, self._prompting, self._client = task, prompting, client
        self._is_checked = not prompting.raw and not isinstance(task, Ask)
        self._kinds = self._context_kinds()
        k, m = prompting.neighbours, prompting.similar
        self._size = Size(
            k if "neighbours" in self._kinds else 0, m if "similar" in self._kinds else 0, TOKENS
        )
        if client:
            self._prompter = Prompter(templates, client.backend.window, client.backend.count_tokens)
        else:
            self._prompter = Prompter(templates, _NO_WINDOW, estimate_tokens)

    def answers(self, inputs: Sequence[Answered | InputError]) -> list[Answer | KgragError]:
        answers: list[Answer | KgragError] = [
            item.answer if isinstance(item, Answered) else item for item in inputs
        ]
        asked: list[tuple[int, Answered, Prompt]] = []
        for at, item in enumerate(inputs):
            if isinstance(item, Answered) and self._is_worth_asking(item.answer):
                try:
                    asked.append((at, item, self._prompter.prompt(self._task, item, self._kinds, self._size)))
                except InputError as error:
                    answers[at] = error
        outcomes = iter(self._client.complete([prompt for *_, prompt in asked]) if self._client else [])
        for at, item, prompt in asked:
            answer = self._merged(item, next(outcomes)) if self._client else item.answer
            if self._prompting.show_prompt and isinstance(answer, Answer):
                answer = replace(answer, prompt=prompt.text)
            answers[at] = answer
        return answers

    def _is_worth_asking(self, answer: Answer) -> bool:
        """With no category, nothing that the model says could be checked."""
        if self._client and self._is_checked and answer.category is None:
            return False
        return not self._prompting.only_unsure or self._task.is_unsure(answer)

    def _merged(self, answered: Answered, outcome: Completion | ReplyError) -> Answer | ReplyError:
        """Where the model fails, the graph's answer stands, if the user wanted it."""
        form = self._task.form(answered.subject.request)
        try:
            if isinstance(outcome, ReplyError):
                raise outcome
            if not outcome.text.strip():
                raise ReplyError("The model's reply is empty.")
            said = form.read(outcome) if form else outcome
        except ReplyError as error:
            return (
                replace(answered.answer, note=f"This is the graph's answer. {error}")
                if self._is_checked
                else error
            )
        if self._prompting.raw:
            return self._task.raw(answered.answer, said)
        return self._task.grounded(answered.answer, said, answered.category, answered.subject)

    def _context_kinds(self) -> Sequence[str]:
        """The user's choice, or else what the adapter was tuned with, or else the task's default.

        Setting K or M asks for that kind too.
        """
        chosen = self._prompting
        if chosen.context is not None:
            return chosen.context
        note = AdapterNote.read(Path(self._client.model.name)) if self._client else None
        usual = note.context if note and note.task == self._task.name else DEFAULT_CONTEXT[self._task.name]
        return [*usual, *(kind for kind in ("neighbours", "similar") if getattr(chosen, kind))]
