"""What a version of a graph says about itself."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from kgrag.errors import GraphError
from kgrag.settings import Settings

MANIFEST = "manifest.json"
SKIPPED = "skipped.txt"
SEARCH_LOG = "search-log.jsonl"
FORMAT = 1


@dataclass(frozen=True)
class CategoryEntry:
    """A category's size, and where its files are."""

    label: str
    key: str
    folder: str
    learner: str
    listings: int
    aspects: int
    nodes: int
    edges: int
    triples: int
    pruned: bool


@dataclass(frozen=True)
class Manifest:
    """How a version was built, from what, and what it holds."""

    built: str
    settings: Settings
    sources: list[str]
    skipped: int
    embedder: str
    libraries: dict[str, str]
    categories: list[CategoryEntry]
    format: int = FORMAT

    def write(self, version: Path) -> None:
        (version / MANIFEST).write_text(json.dumps(asdict(self), indent=2), encoding="utf-8")

    @classmethod
    def read(cls, version: Path) -> Self:
        try:
            fields = json.loads((version / MANIFEST).read_bytes())
            fields["settings"] = Settings(**fields["settings"])
            fields["categories"] = [CategoryEntry(**entry) for entry in fields["categories"]]
            return cls(**fields)
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise GraphError(f"{version / MANIFEST} is damaged ({error}). Build the graph again.") from error
