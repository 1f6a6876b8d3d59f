"""How a category differs between two versions."""

from dataclasses import dataclass
from pathlib import Path

from kgrag.answers import Record
from kgrag.graph.model import Nodes
from kgrag.storage.manifest import category_folder
from kgrag.storage.records import load


@dataclass(frozen=True, kw_only=True)
class CategoryChange(Record):
    name: str
    listings: tuple[int, int]
    """Before and after."""
    new_values: list[str]
    lost_values: list[str]


def compare(key: str, before: Path, after: Path) -> CategoryChange:
    """Either version may lack the category."""
    folders = (version / category_folder(key) for version in (before, after))
    old, new = (load(Nodes, folder) if folder.exists() else None for folder in folders)
    return CategoryChange(
        name=next(nodes.category for nodes in (new, old) if nodes is not None),
        listings=(0 if old is None else old.listings, 0 if new is None else new.listings),
        new_values=_only_in(new, old),
        lost_values=_only_in(old, new),
    )


def _only_in(nodes: Nodes | None, others: Nodes | None) -> list[str]:
    """The commonest first."""
    if nodes is None:
        return []
    unmatched = [node for name, node in nodes.numbers.items() if others is None or name not in others.numbers]
    unmatched.sort(key=lambda node: -nodes.counts[node])
    return [f"{nodes.aspect_label(node)}: {nodes.labels[node]}" for node in unmatched]
