"""Answers as people read them."""

from collections.abc import Iterator
from functools import singledispatch
from typing import Any

from kgrag.answers import Answer, Context, Draft, Extraction, Fact, Reply, Rewrites, Title
from kgrag.cli.output import plain, show, table


def show_answer(answer: Answer) -> None:
    heading = plain(answer.input, "bold")
    if answer.category:
        heading.append_text(plain(f"  ({answer.category})", "dim"))
    show(heading)
    if answer.prompt:
        show(plain(answer.prompt, "cyan"), "")
    show(*_body(answer))
    if answer.dropped:
        show(plain(f"Dropped from the model's reply: {'; '.join(answer.dropped)}", "dim"))
    if answer.note:
        show(plain(answer.note, "yellow"))


@singledispatch
def _body(answer: Answer) -> Iterator[Any]:
    raise TypeError(answer)


@_body.register
def _(answer: Extraction) -> Iterator[Any]:
    rows = [
        (
            fact.aspect,
            fact.value,
            fact.source,
            f"{min(fact.confidence, 0.99) if fact.span or fact.support else fact.confidence:.0%}",
            fact.evidence + _left_out(fact, answer),
        )
        for fact in answer.facts
    ]
    if rows:
        yield table(["Aspect", "Value", "Source", "Confidence", "Evidence"], rows)
    if answer.missing:
        yield plain(f"Required, and still missing: {', '.join(answer.missing)}", "yellow")


def _left_out(fact: Fact, answer: Extraction) -> str:
    if answer.lists(fact):
        return ""
    return " (unconfirmed)" if fact.source == "model" else " (sellers seldom give it)"


@_body.register
def _(answer: Title) -> Iterator[Any]:
    for draft in (answer, *answer.others):
        if draft.title:
            yield from _draft(draft)


def _draft(draft: Draft) -> Iterator[Any]:
    title = plain(draft.title, "green")
    for guess in draft.guessed:
        title.stylize("yellow underline", *guess.span)
    yield title
    for guess in draft.guessed:
        others = f", or {', '.join(guess.alternatives)}" if guess.alternatives else ""
        yield f"  guessed: {guess.text}" + (f" ({guess.aspect}{others})" if guess.aspect else "")


@_body.register
def _(answer: Rewrites) -> Iterator[Any]:
    if answer.details:
        yield table(["Rewrite", "Stock"], [(rewrite.query, rewrite.stock) for rewrite in answer.details])
    else:
        yield from answer.rewrites


@_body.register
def _(answer: Context) -> Iterator[Any]:
    if answer.text:
        yield answer.text


@_body.register
def _(answer: Reply) -> Iterator[Any]:
    if answer.answer:
        yield answer.answer
