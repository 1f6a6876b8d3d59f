"""All that one category's graph is made from."""

from dataclasses import dataclass, field
from pathlib import Path

from kgrag.ontology.edits import Edits
from kgrag.ontology.word_lists import Entries
from kgrag.settings import Settings


@dataclass(frozen=True)
class Effort:
    """How much a category learns from."""

    sample: int = 30_000
    """Listings."""
    walks: int = 200_000


@dataclass(frozen=True)
class Recipe:
    key: str
    label: str
    shelves: list[Path]
    """The folders with its listings: several, if categories were merged."""
    listings: int
    settings: Settings = field(default_factory=Settings)
    effort: Effort = field(default_factory=Effort)
    edits: Edits = field(default_factory=Edits)
    entries: Entries = ()
    """What the curator has added to the word lists."""
