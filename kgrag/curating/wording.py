"""Tries a user's Jinja rules on made-up values, so that a fault shows before an answer needs the rule."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from kgrag.context.templates import Templates, blamed_on
from kgrag.context.verbalizer import Edge, Value
from kgrag.errors import TemplateError

_ONE, _OTHER = Value("Brand", "Acme", 20, "Tools"), Value("Color", "Red", 10, "Tools")
_EDGE = (Edge(_ONE, _OTHER, 5, 0.25, 0.5),)
_ARGUMENTS: dict[str, tuple[Any, ...]] = {
    "linked": ([_ONE, _OTHER],),
    "similar": (_ONE, [_OTHER]),
    "curated": (_ONE, "implies", _OTHER),
    "neighbour": _EDGE,
}


def template_faults(folders: Sequence[Path]) -> Iterator[str]:
    try:
        templates = Templates(folders)
    except TemplateError as error:
        yield str(error)
        return
    for path in (path for folder in folders for path in sorted(folder.rglob("*.jinja"))):
        try:
            if path.parent.name == "prompts":
                templates.compile(path)
                continue
            for name, macro in templates.exports(path).items():
                if callable(macro) and ("__" in name or name in _ARGUMENTS):
                    with blamed_on(f"{path}, in {name},"):
                        macro(*_ARGUMENTS.get(name, _EDGE))
        except TemplateError as error:
            yield str(error)
