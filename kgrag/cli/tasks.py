"""The commands that answer a text, or a file of them."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

import kgrag
from kgrag.cli.options import (
    GraphPath,
    GroundingOptions,
    InputOptions,
    ModelOptions,
    Neighbours,
    PromptOptions,
    Similar,
)
from kgrag.cli.output import show, show_json, tell
from kgrag.cli.views import show_answer
from kgrag.errors import InputError
from kgrag.processes import import_alone
from kgrag.settings import CONTEXT_TOKENS, MAX_TITLE_LENGTH, REWRITES

Text = Annotated[str | None, Argument(help="The text, unless --input is given.", show_default=False)]


def extract(
    graph: GraphPath,
    text: Text = None,
    min_confidence: Annotated[float, Option(help="Leave out the facts that are less sure, from 0 to 1.")] = 0,
    *,
    inputs: InputOptions,
    prompt: PromptOptions,
    model: ModelOptions,
    grounding: GroundingOptions,
) -> None:
    """Find the item specifics that a title states or implies.

    Example: kgrag extract shop.kg "Apple 6.1 inch A17 pro"
    """
    _run(
        "extract",
        graph,
        text,
        inputs,
        model,
        min_confidence=min_confidence,
        **prompt.chosen(),
        **vars(grounding),
    )


def title(
    graph: GraphPath,
    text: Text = None,
    max_length: Annotated[int, Option(help="The most characters in a title.")] = MAX_TITLE_LENGTH,
    strict: Annotated[
        bool, Option("--strict", help="Leave out the details that the input does not settle.")
    ] = False,
    count: Annotated[int, Option(help="How many titles to offer.")] = 1,
    *,
    inputs: InputOptions,
    prompt: PromptOptions,
    model: ModelOptions,
    grounding: GroundingOptions,
) -> None:
    """Draft a listing's title from a seller's few words.

    Example: kgrag title shop.kg 124300 --count 3
    """
    options = {"max_length": max_length, "strict": strict, "count": count}
    _run("title", graph, text, inputs, model, **options, **prompt.chosen(), **vars(grounding))


def rewrite(
    graph: GraphPath,
    text: Text = None,
    aspect: Annotated[
        list[str] | None, Option(help="What to replace. Repeat it for several. By default kgrag chooses.")
    ] = None,
    count: Annotated[int, Option(help="How many rewrites to give.")] = REWRITES,
    *,
    inputs: InputOptions,
    prompt: PromptOptions,
    model: ModelOptions,
    grounding: GroundingOptions,
) -> None:
    """Rewrite a shopper's search into ones that have stock.

    Example: kgrag rewrite shop.kg "nike sneakers" --aspect Brand
    """
    _run(
        "rewrite",
        graph,
        text,
        inputs,
        model,
        aspect=aspect,
        count=count,
        **prompt.chosen(),
        **vars(grounding),
    )


def context(
    graph: GraphPath,
    text: Text = None,
    neighbours: Neighbours = None,
    similar: Similar = None,
    tokens: Annotated[
        int, Option(help="The budget that -k and -m follow when they are not set.")
    ] = CONTEXT_TOKENS,
    *,
    inputs: InputOptions,
) -> None:
    """Print what the graph has to say about a text, for your own prompt.

    Example: kgrag context shop.kg "Apple 6.1 inch A17 pro" -k 10
    """
    _run(
        "context", graph, text, inputs, ModelOptions(), neighbours=neighbours, similar=similar, tokens=tokens
    )


def ask(
    graph: GraphPath,
    task: Annotated[str, Argument(help="What to do, in plain words.", show_default=False)],
    text: Text = None,
    *,
    inputs: InputOptions,
    prompt: PromptOptions,
    model: ModelOptions,
) -> None:
    """Give a language model any task, with the graph's context.

    Example: kgrag ask shop.kg "Write three selling points" "Apple A17 pro" --model NAME
    """
    _run("ask", graph, text, inputs, model, instruction=task, **prompt.chosen())


def _run(
    task: str, path: Path, text: str | None, inputs: InputOptions, model: ModelOptions, **options: Any
) -> None:
    from kgrag.inventory.files import read_inputs

    if (text is None) == (inputs.input is None):
        raise InputError("Give either a text or --input FILE.")
    import_alone("spacy", *["lightgbm"] * (task in ("extract", "ask")))
    graph = kgrag.open(path, model.chosen(), templates=inputs.templates or ())
    rows = read_inputs(inputs.input, inputs.encoding) if inputs.input else [text or ""]
    answers = graph.stream(task, rows, category=inputs.category, known=inputs.known_aspects(), **options)
    number = failures = 0
    try:
        for number, answer in enumerate(answers, 1):
            if isinstance(answer, kgrag.Failure):
                failures += 1
                tell(
                    f"Error in input {number}: {answer.error}" if inputs.input else f"Error: {answer.error}",
                    "red",
                )
            if inputs.json:
                show_json(answer.to_dict())
            elif not isinstance(answer, kgrag.Failure):
                show_answer(answer)
                if inputs.input:
                    show("")
    finally:
        tell_usage(graph)
    if not number:
        raise InputError(f"{inputs.input} has no rows.")
    if failures:
        if inputs.input:
            tell(f"{failures:,} of {number:,} inputs failed.", "red")
        raise Exit(1)


def tell_usage(graph: "kgrag.Graph") -> None:
    usage = graph.usage
    if usage.calls or usage.cached:
        tokens = f"{usage.prompt_tokens:,} tokens in and {usage.reply_tokens:,} out"
        tell(f"Model calls: {usage.calls:,}, with {tokens}. Replies from the cache: {usage.cached:,}.", "dim")
    if usage.unanswered:
        tell(
            f"Inputs that the model did not answer: {usage.unanswered:,}. Run again to ask just those.",
            "yellow",
        )
