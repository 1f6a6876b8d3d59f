"""Writes prompts: the task, the input and the graph's context, within the model's window."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from kgrag.answering.category import Category
from kgrag.answering.tasks import Ask, Extract, ModelTask
from kgrag.answers import Answer
from kgrag.arrays import row
from kgrag.context.builder import Size
from kgrag.context.templates import Templates
from kgrag.errors import InputError
from kgrag.llm.backend import Prompt
from kgrag.llm.replies import pairs_of
from kgrag.tasks.subject import Subject

FREE_TEXT_TOKENS = 512
SIMILAR_LISTINGS = 3
_TAG_OPENING = re.compile(r"<(?=\s*[/|｜A-Za-z])")


@dataclass(frozen=True)
class Answered:
    """An input, with the graph's own answer to it."""

    category: Category
    subject: Subject
    answer: Answer


@dataclass(frozen=True)
class Prompter:
    """Writes the prompts for one model."""

    templates: Templates
    window: int
    count_tokens: Callable[[str], float]

    def prompt(self, task: ModelTask[Any], answered: Answered, kinds: Sequence[str], size: Size) -> Prompt:
        """Lines are taken off the end of the context until the reply has room."""
        request = answered.subject.request
        form = task.form(request)
        max_tokens = min(form.max_tokens if form else FREE_TEXT_TOKENS, self.window // 2)
        lines = [line for line in map(fenced, self._context(task, answered, kinds, size)) if line]
        values = {
            "task": task,
            "input_task": request.task,
            "input": fenced(request.text),
            "aspects": [fenced(name) for name in request.aspects],
            "known": [fenced(pair) for pair in pairs_of(request.known)],
        }
        while True:
            text = self.templates.render(f"prompts/{task.name}.jinja", context="\n".join(lines), **values)
            if self.count_tokens(text) + max_tokens <= self.window:
                return Prompt(text, form.schema if form else None, max_tokens)
            if not lines:
                raise InputError(
                    f"The input does not fit the model's window of {self.window} tokens. Raise --window."
                )
            lines.pop()

    def _context(
        self, task: ModelTask[Any], answered: Answered, kinds: Sequence[str], size: Size
    ) -> list[str]:
        if answered.answer.category is None:
            return []
        parts = []
        if "candidates" in kinds:
            answer = (
                Extract().answer(answered.category, answered.subject)
                if isinstance(task, Ask)
                else answered.answer
            )
            parts.append(self.templates.render("prompts/candidates.jinja", answer=answer))
        if "neighbours" in kinds or "similar" in kinds:
            parts.append(answered.category.context(answered.subject, size).text)
        if "listings" in kinds:
            listings = _similar_listings(answered.category, answered.subject)
            parts.append(self.templates.render("prompts/listings.jinja", listings=listings, task=task))
        return "\n".join(parts).splitlines()


def fenced(text: str) -> str:
    """Data on one line, unable to close the tags that fence it or to open others."""
    return _TAG_OPENING.sub("‹", " ".join(text.split()))


def _similar_listings(category: Category, subject: Subject) -> list[dict[str, Any]]:
    evidence, nodes = category.evidence, category.nodes
    listings, _ = evidence.index.most_similar(subject.reading, 20)
    found: dict[str, dict[str, Any]] = {}
    for listing in listings.tolist():
        aspects: dict[str, list[str]] = {}
        held = row(evidence.sample.nodes, listing)[0]
        for node in held[np.argsort(-nodes.aspect_counts[nodes.aspects[held]], kind="stable")]:
            if not evidence.is_item[nodes.aspects[node]]:
                aspects.setdefault(nodes.aspect_label(node), []).append(nodes.labels[node])
        title = " ".join(evidence.sample.titles[listing].split())
        found.setdefault(title, {"title": title, "aspects": pairs_of(aspects)})
    return list(found.values())[:SIMILAR_LISTINGS]
