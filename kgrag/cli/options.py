"""Options that several commands share, in groups that a command takes as one parameter."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from kgrag.errors import InputError
from kgrag.settings import CONTEXT_KINDS, Columns, Model, Settings

CALLS_AT_AN_ENDPOINT = 1_000

GraphPath = Annotated[Path, Argument(metavar="GRAPH", help="The graph's folder.", show_default=False)]
AsJson = Annotated[bool, Option("--json", help="Print JSON: one object for each input.")]
Encoding = Annotated[
    str | None, Option(help="The encoding of text files that are not UTF-8, such as cp1252.")
]
SearchLog = Annotated[
    Path | None, Option(metavar="FILE", help="Shoppers' reformulations: rows of query and target.")
]
TemplateFolders = Annotated[
    list[Path] | None, Option(metavar="FOLDER", help="Jinja rules that override the shipped ones.")
]
Seed = Annotated[int, Option(help="Seeds everything that is random.")]
ContextKinds = Annotated[
    list[str] | None,
    Option(metavar="KIND", help=f"What the prompt holds: {', '.join(CONTEXT_KINDS)}. Repeat it for several."),
]
Neighbours = Annotated[int | None, Option("--neighbours", "-k", help="How many neighbours the context has.")]
Similar = Annotated[
    int | None, Option("--similar", "-m", help="How many similar values for each linked one.")
]
NoContext = Annotated[bool, Option("--no-context", help="Leave the graph out of the prompt.")]


def _of_model(*names: str, **settings: Any) -> Any:
    return Option(*names, rich_help_panel="Language model", **settings)


@dataclass(frozen=True)
class GraphOptions:
    min_count: Annotated[int, Option(help="Keep the values that are in this many listings.")] = (
        Settings.min_count
    )
    min_edge_count: Annotated[
        int | None,
        Option(
            help="Keep the pairs that are in this many listings. By default large categories are thinned."
        ),
    ] = None
    seed: Seed = Settings.seed


def _of_columns(help: str, metavar: str = "NAME") -> Any:
    return Option(metavar=metavar, help=help, rich_help_panel="Reading listings")


@dataclass(frozen=True)
class ColumnOptions:
    title_column: Annotated[str | None, _of_columns("The column with the titles.")] = None
    id_column: Annotated[str | None, _of_columns("The column with the ids.")] = None
    category_column: Annotated[str | None, _of_columns("The column with the categories.")] = None
    attribute_column: Annotated[
        str | None, _of_columns("With a row for each attribute, the column of names.")
    ] = None
    value_column: Annotated[
        str | None, _of_columns("With a row for each attribute, the column of values.")
    ] = None
    aspect_column: Annotated[
        list[str] | None, _of_columns("A column to take as an aspect. Repeat it for several.")
    ] = None
    ignore_column: Annotated[
        list[str] | None, _of_columns("A column to leave out. Repeat it for several.")
    ] = None
    platform: Annotated[
        str | None,
        _of_columns("table, shopify, woocommerce, magento, ebay, ebay-browse, google or schema.org."),
    ] = None
    encoding: Annotated[
        str | None, _of_columns("The encoding of text files that are not UTF-8, such as cp1252.")
    ] = None

    def chosen(self) -> Columns:
        return Columns(
            *(
                given or getattr(Columns, f.name)
                for f, given in zip(fields(Columns), vars(self).values(), strict=False)
            )
        )


@dataclass(frozen=True)
class InputOptions:
    input: Annotated[
        Path | None, Option(metavar="FILE", help="Answer each row of this file, or each line of a .txt file.")
    ] = None
    category: Annotated[str | None, Option(help="The category. By default it is found from the text.")] = None
    known: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="An aspect that is already given.")
    ] = None
    templates: TemplateFolders = None
    encoding: Encoding = None
    json: AsJson = False

    def known_aspects(self) -> list[tuple[str, str]]:
        pairs = [pair.partition("=") for pair in self.known or ()]
        for name, sign, _ in pairs:
            if not sign:
                raise InputError(f'--known takes NAME=VALUE, as in --known Color=Black, not "{name}".')
        return [(name, value) for name, _, value in pairs]


@dataclass(frozen=True)
class ModelOptions:
    model: Annotated[
        str | None,
        _of_model(metavar="NAME", help="A Hugging Face model or folder, or a model at --base-url."),
    ] = None
    base_url: Annotated[
        str | None, _of_model(metavar="URL", help="An OpenAI-compatible endpoint. The key is OPENAI_API_KEY.")
    ] = None
    max_calls: Annotated[
        int | None,
        _of_model(help=f"The most prompts to send. At an endpoint the default is {CALLS_AT_AN_ENDPOINT:,}."),
    ] = None
    timeout: Annotated[float, _of_model(help="Seconds for one input at an endpoint, retries included.")] = (
        Model.timeout
    )
    concurrency: Annotated[int, _of_model(help="Requests in flight at an endpoint.")] = Model.concurrency
    batch_size: Annotated[int, _of_model(help="Prompts that a local model answers at once.")] = (
        Model.batch_size
    )
    window: Annotated[
        int | None, _of_model(help="The model's window in tokens. An endpoint is taken to have 4,096.")
    ] = None
    cache: Annotated[
        Path | None, _of_model(metavar="FILE", help="Keep replies here, not in your cache folder.")
    ] = None
    no_cache: Annotated[bool, _of_model("--no-cache", help="Keep no replies.")] = False

    def chosen(self) -> Model | None:
        if self.model is None:
            if self.base_url:
                raise InputError("--base-url needs --model, the name of a model at that endpoint.")
            return None
        may_cost = Model(self.model, self.base_url).endpoint
        return Model(
            self.model,
            self.base_url,
            timeout=self.timeout,
            concurrency=self.concurrency,
            batch_size=self.batch_size,
            max_calls=CALLS_AT_AN_ENDPOINT if self.max_calls is None and may_cost else self.max_calls,
            window=self.window,
            cache=False if self.no_cache else self.cache or True,
        )


@dataclass(frozen=True)
class PromptOptions:
    context: ContextKinds = None
    no_context: NoContext = False
    neighbours: Neighbours = None
    similar: Similar = None
    show_prompt: Annotated[bool, Option("--show-prompt", help="Print the prompt. This needs no model.")] = (
        False
    )

    def chosen(self) -> dict[str, Any]:
        return {
            "context": context_kinds(self.context, self.no_context),
            "neighbours": self.neighbours,
            "similar": self.similar,
            "show_prompt": self.show_prompt,
        }


@dataclass(frozen=True)
class GroundingOptions:
    raw: Annotated[bool, _of_model("--raw", help="Give the model's own answer, unchecked.")] = False
    only_unsure: Annotated[
        bool, _of_model("--only-unsure", help="Ask the model only where the graph is in doubt.")
    ] = False


def context_kinds(kinds: list[str] | None, no_context: bool) -> list[str] | None:
    if kinds and no_context:
        raise InputError("Give either --context or --no-context.")
    return [] if no_context else kinds or None


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer each parameter that is a group as the options in it."""
    signature = inspect.signature(command)
    groups: dict[str, Any] = {
        name: parameter.annotation
        for name, parameter in signature.parameters.items()
        if is_dataclass(parameter.annotation)
    }
    parameters = [parameter for name, parameter in signature.parameters.items() if name not in groups]
    parameters += [
        inspect.Parameter(
            field.name, inspect.Parameter.KEYWORD_ONLY, default=field.default, annotation=field.type
        )
        for group in groups.values()
        for field in fields(group)
    ]

    @functools.wraps(command)
    def flat(**given: Any) -> None:
        grouped = {
            name: group(**{f.name: given.pop(f.name) for f in fields(group)})
            for name, group in groups.items()
        }
        command(**given, **grouped)

    flat.__dict__["__signature__"] = signature.replace(parameters=parameters)
    flat.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return flat
