"""What a version of a graph says about itself."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from kgrag.errors import GraphError
from kgrag.ontology.iris import digest
from kgrag.ontology.word_lists import Entries
from kgrag.settings import Columns, Settings
from kgrag.storage import checksums

MANIFEST = "manifest.json"
SKIPPED = "skipped.txt"
SEARCH_LOG = "search-log.jsonl"
CURATION = "curation.ttl"
SHELVES, CATEGORIES, LEARNERS = "listings", "categories", "learners"
WHOLE_SHOP = "~whole shop"
"""The key under which small categories pool their listings. No name has such a key."""
FORMAT = 1


@dataclass(frozen=True)
class Shelf:
    """The listings of one category, as the sellers named it."""

    key: str
    label: str
    listings: int
    checksum: str

    @property
    def folder(self) -> str:
        return f"{SHELVES}/{digest(self.key)}"


@dataclass(frozen=True)
class CategoryEntry:
    """A category's size, and what it was made from."""

    key: str
    label: str
    other_keys: list[str]
    """Its aliases, and the categories merged into it."""
    ingredients: str
    """A digest of its listings and its curation. While that stays the same, so does the category."""
    listings: int
    aspects: int
    nodes: int
    edges: int
    triples: int
    pruned: bool

    @property
    def folder(self) -> str:
        return category_folder(self.key)


@dataclass(frozen=True)
class Lesson:
    """What a category was given when it was first built. Later versions keep it."""

    learner: str
    """The folder with its tagger and ranker, which others may share."""
    sample: int
    walks: int


@dataclass(frozen=True)
class Manifest:
    """How a version was made, from what, and what it holds."""

    built: str
    action: str
    parent: int | None
    """The version that was current before it."""
    settings: Settings
    columns: Columns
    """As the last full build was given them."""
    sources: list[str]
    skipped: int
    embedder: str
    libraries: dict[str, str]
    shelves: list[Shelf]
    categories: list[CategoryEntry]
    """The largest first."""
    whole_shop: CategoryEntry | None
    lessons: dict[str, Lesson]
    drift: dict[str, int]
    """For each shelf, the listings that have changed since the last full build."""
    entries: Entries
    """What the curator has added to the word lists."""
    format: int = FORMAT

    def write(self, version: Path) -> None:
        (version / MANIFEST).write_text(json.dumps(asdict(self), indent=1), encoding="utf-8")

    @classmethod
    def read(cls, version: Path) -> Self:
        checksums.check(version, trusted=SKIPPED)
        try:
            return cls._of(json.loads((version / MANIFEST).read_bytes()))
        except (ValueError, KeyError, TypeError) as error:
            raise GraphError(f"{version / MANIFEST} is not of format {FORMAT}: {error!r}.") from error

    @classmethod
    def _of(cls, fields: dict[str, Any]) -> Self:
        fields["settings"] = Settings(**fields["settings"])
        fields["columns"] = Columns(**fields["columns"])
        fields["shelves"] = [Shelf(**shelf) for shelf in fields["shelves"]]
        fields["categories"] = [CategoryEntry(**entry) for entry in fields["categories"]]
        fields["whole_shop"] = fields["whole_shop"] and CategoryEntry(**fields["whole_shop"])
        fields["lessons"] = {key: Lesson(**lesson) for key, lesson in fields["lessons"].items()}
        fields["entries"] = tuple(map(tuple, fields["entries"]))
        return cls(**fields)


def category_folder(key: str) -> str:
    return f"{CATEGORIES}/{digest(key)}"
