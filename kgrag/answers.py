"""What the tasks return. `to_dict` gives what `--json` prints."""

from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any, Literal, cast

NOTHING_KNOWN = "The graph knows nothing about this text."


@dataclass(frozen=True, kw_only=True)
class Record:
    """Something that can be written as JSON."""

    def to_dict(self) -> dict[str, Any]:
        """The fields as plain values. Optional ones that are unset are left out."""
        values = vars(self)
        return {
            name: value if type(value) in _SCALARS else _plain(value)
            for name, is_optional in _shown_fields(cast(Any, type(self)))
            if (value := values[name]) is not None or not is_optional
        }


_SCALARS = (str, int, float, bool)


@cache
def _shown_fields(kind: Any) -> list[tuple[str, bool]]:
    return [(item.name, item.default is None) for item in fields(kind) if item.repr]


def _plain(value: Any) -> Any:
    if isinstance(value, Record):
        return value.to_dict()
    if isinstance(value, list | tuple):
        return [item if type(item) in _SCALARS else _plain(item) for item in value]
    return {name: _plain(item) for name, item in value.items()} if isinstance(value, dict) else value


@dataclass(frozen=True, kw_only=True)
class Failure(Record):
    """Stands in a list of answers for an input that could not be answered."""

    error: str


@dataclass(frozen=True, kw_only=True)
class Answer(Record):
    """What every answer has."""

    input: str
    category: str | None
    note: str | None = None
    """Why the answer is empty, or not what was asked for."""
    prompt: str | None = None
    dropped: list[str] | None = None
    """What a language model said that neither the input nor the graph supports."""


@dataclass(frozen=True, kw_only=True)
class Support(Record):
    """The value is in `listings` of the `of` listings that `among` describes."""

    listings: int
    of: int
    among: str


@dataclass(frozen=True, kw_only=True)
class Fact(Record):
    """One value of the item."""

    aspect: str
    value: str
    source: Literal["stated", "inferred", "model"]
    confidence: float
    """The chance that the value is right, given that the item has this aspect."""
    evidence: str
    span: tuple[int, int] | None = None
    support: Support | None = None
    curated: bool | None = None
    """True if it rests on the curation: on an alias, a merge, a declared value or kg:implies."""
    node: int | None = field(default=None, repr=False, compare=False)
    is_close_call: bool = field(default=False, repr=False, compare=False)
    """Whether it only just missed `aspects`."""


@dataclass(frozen=True, kw_only=True)
class Extraction(Answer):
    """An item's specifics."""

    aspects: dict[str, list[str]] = field(default_factory=dict)
    """The values that a good listing of the item would give."""
    facts: list[Fact] = field(default_factory=list)
    """Those values with their evidence, and sure ones that sellers usually leave out."""
    runners_up: list[Fact] = field(default_factory=list, repr=False)
    """Values with some support, but too little."""
    missing: list[str] | None = None
    """The aspects that the curation requires, and that have no value."""

    def lists(self, fact: Fact) -> bool:
        """Whether a fact is in `aspects`."""
        return fact.value in self.aspects.get(fact.aspect, ())


@dataclass(frozen=True, kw_only=True)
class Guess(Record):
    """A detail of a title that the input does not settle."""

    text: str
    span: tuple[int, int]
    aspect: str | None
    alternatives: list[str]


@dataclass(frozen=True, kw_only=True)
class Draft(Record):
    """One title."""

    title: str = ""
    guessed: list[Guess] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Title(Draft, Answer):
    """The best title, and more on request."""

    others: list[Draft] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Substitution(Record):
    """One change to a query."""

    aspect: str
    old: str
    new: str


@dataclass(frozen=True, kw_only=True)
class Rewrite(Record):
    """A query that has stock: the listings with all its linked values."""

    query: str
    stock: int
    score: float
    """The estimated share of shoppers who would choose it."""
    substitutions: list[Substitution]
    curated: bool | None = None
    """True if the curation names it a substitute, or a broader or sibling value."""


@dataclass(frozen=True, kw_only=True)
class Rewrites(Answer):
    """Other queries for a shopper, best first."""

    rewrites: list[str] = field(default_factory=list)
    details: list[Rewrite] = field(default_factory=list)
    stock: int = 0
    """Of the query as it was typed."""


@dataclass(frozen=True, kw_only=True)
class Linked(Record):
    """A node that the input names."""

    aspect: str
    value: str
    iri: str
    span: tuple[int, int] | None = None


@dataclass(frozen=True, kw_only=True)
class Neighbour(Record):
    """A node that shares listings with the linked ones, with the paper's score."""

    aspect: str
    value: str
    score: float


@dataclass(frozen=True, kw_only=True)
class Similar(Record):
    """A node whose vector is near that of the linked value `to`. The score is their cosine."""

    aspect: str
    value: str
    to: str
    score: float


@dataclass(frozen=True, kw_only=True)
class Assertion(Record):
    """What the curation says of a linked value."""

    aspect: str
    value: str
    relation: str
    other_aspect: str
    other: str


@dataclass(frozen=True, kw_only=True)
class Context(Answer):
    """What the graph has to say about an input, for a prompt."""

    linked: list[Linked] = field(default_factory=list)
    neighbours: list[Neighbour] = field(default_factory=list)
    similar: list[Similar] = field(default_factory=list)
    curated: list[Assertion] = field(default_factory=list)
    text: str = ""


@dataclass(frozen=True, kw_only=True)
class Reply(Answer):
    """A language model's answer to a task in plain words."""

    answer: str = ""


@dataclass(frozen=True, kw_only=True)
class CategoryInfo(Record):
    """The size of one category. `pruned` tells whether its edges were thinned."""

    name: str
    listings: int
    aspects: int
    nodes: int
    edges: int
    pruned: bool


@dataclass(frozen=True, kw_only=True)
class Info(Record):
    """What a graph holds, and how it was built. Edges count once for each direction."""

    listings: int
    categories: int
    nodes: int
    edges: int
    skipped: int
    skipped_file: str
    """Lists each row that the build left out."""
    embedder: str
    version: int
    built: str
    sources: list[str]
    settings: dict[str, Any]
    by_category: list[CategoryInfo]
