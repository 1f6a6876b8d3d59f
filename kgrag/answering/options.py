"""The keyword options of the tasks."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from typing import Any, TypedDict

from kgrag.answering.tasks import Ask, Extract, GatherContext, RewriteQuery, Task, WriteTitle
from kgrag.context.builder import Size
from kgrag.errors import InputError, unknown_name
from kgrag.inventory.listings import as_aspects
from kgrag.settings import Prompting
from kgrag.tasks.request import Known, Request


class Options(TypedDict, total=False):
    """What every task takes. A row's own `category` and `known` come first."""

    category: str | None
    known: Known | None
    """Aspects that the seller has already given."""


class ModelOptions(Options, total=False):
    """See `Prompting`. Without a model they matter only to `show_prompt`."""

    context: Sequence[str] | None
    neighbours: int | None
    similar: int | None
    raw: bool
    only_unsure: bool
    show_prompt: bool


class ExtractOptions(ModelOptions, total=False):
    min_confidence: float


class TitleOptions(ModelOptions, total=False):
    max_length: int
    strict: bool
    """Leave out the details that the input does not settle."""
    count: int


class RewriteOptions(ModelOptions, total=False):
    aspect: str | Sequence[str] | None
    """What to replace. By default kgrag chooses."""
    count: int


class ContextOptions(Options, total=False):
    neighbours: int | None
    similar: int | None
    tokens: int


class _AskOptions(ModelOptions, total=False):
    instruction: str | None


_TASKS: dict[str, tuple[Callable[..., Task[Any]], Any]] = {
    "extract": (Extract, ExtractOptions),
    "title": (WriteTitle, TitleOptions),
    "rewrite": (RewriteQuery, RewriteOptions),
    "context": (lambda **size: GatherContext(Size(**size)), ContextOptions),
    "ask": (Ask, _AskOptions),
}


def parse_options(name: str, given: Mapping[str, Any]) -> tuple[Task[Any], Request, Prompting]:
    """Part a call's options into the task's own, those that its inputs share, and those for the model."""
    if name not in _TASKS:
        raise unknown_name("kgrag", "task", name, _TASKS)
    make_task, allowed = _TASKS[name]
    for option in given.keys() - allowed.__optional_keys__:
        raise unknown_name(f"The {name} task", "option", option, sorted(allowed.__optional_keys__))
    options = dict(given)
    aspects = as_aspects({"aspect": options.pop("aspect", None)}).get("aspect", [])
    try:
        shared = Request("", options.pop("category", None), aspects, as_aspects(options.pop("known", None)))
    except InputError as error:
        raise InputError(f"The known option {error}.") from error
    names = [field.name for field in fields(Prompting)] if name != "context" else []
    prompting = Prompting(**{option: options.pop(option) for option in names if option in options})
    return make_task(**options), shared, prompting
