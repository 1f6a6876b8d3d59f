"""Puts nodes and edges into words, by the Jinja rules of their category."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from kgrag.context.templates import Templates, blamed_on
from kgrag.text.inflection import same_name
from kgrag.text.keys import key

DEFAULT_RULES = "default"
ANY = "any"
FEWEST_FOR_CERTAINTY = 5


@dataclass(frozen=True)
class Value:
    """A node, as a template sees it. It prints as its label."""

    aspect: str
    label: str
    listings: int
    category: str

    def __str__(self) -> str:
        return self.label


@dataclass(frozen=True)
class Edge:
    """An edge, as a template sees it."""

    source: Value
    target: Value
    listings: int
    weight: float
    reverse_weight: float

    @property
    def hedge(self) -> str:
        """The adverb that the edge's strength calls for. It is empty only for a near certainty."""
        if self.weight >= 0.95 and self.listings >= FEWEST_FOR_CERTAINTY:
            return ""
        if self.listings < 3:
            return "sometimes"
        return "usually" if self.weight > 0.6 else "often" if self.weight >= 0.25 else "sometimes"


@dataclass(frozen=True)
class _RuleFile:
    path: Path
    macros: dict[tuple[str, ...], Callable[..., str]]
    aspects: dict[str, str]


class Verbalizer:
    """The rules for one category: each folder's file for that category, and then that folder's default."""

    def __init__(self, templates: Templates, category: str) -> None:
        self._files: list[_RuleFile] = []
        for folder in templates.folders:
            for path in sorted(
                folder.glob("*.jinja"), key=lambda path: (path.stem == DEFAULT_RULES, path.name)
            ):
                exports = templates.exports(path)
                with blamed_on(str(path)):
                    names = [path.stem, *exports.get("categories", [])]
                    if path.stem == DEFAULT_RULES or any(same_name(name, category) for name in names):
                        macros = {
                            tuple(map(key, name.split("__"))): m for name, m in exports.items() if callable(m)
                        }
                        aspects = {
                            key(name): key(usual) for name, usual in exports.get("aspects", {}).items()
                        }
                        self._files.append(_RuleFile(path, macros, aspects))

    def linked(self, values: Sequence[Value]) -> str:
        return self._say(lambda file: [("linked",)], values)

    def similar(self, value: Value, others: Sequence[Value]) -> str:
        return self._say(lambda file: [("similar",)], value, others)

    def curated(self, value: Value, relation: str, other: Value) -> str:
        return self._say(lambda file: [("curated",)], value, relation, other)

    def neighbour(self, edge: Edge) -> str:
        def rules(file: _RuleFile) -> list[tuple[str, ...]]:
            source, target = (
                file.aspects.get(key(end.aspect), key(end.aspect)) for end in (edge.source, edge.target)
            )
            return [(source, target), (ANY, target), (source, ANY), ("neighbour",)]

        return self._say(rules, edge)

    def _say(self, rules: Callable[[_RuleFile], list[tuple[str, ...]]], *arguments: object) -> str:
        """The words of the first rule that there is, on one line."""
        file, macro = next((f, f.macros[name]) for f in self._files for name in rules(f) if name in f.macros)
        with blamed_on(str(file.path)):
            return " ".join(macro(*arguments).split())
