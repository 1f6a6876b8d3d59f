"""One proposed edit."""

from dataclasses import dataclass, field

from pyoxigraph import Literal

from kgrag.answers import Record
from kgrag.ontology.iris import iri
from kgrag.ontology.statements import Name

LONGEST_QUOTE = 60


@dataclass(frozen=True, kw_only=True)
class Suggestion(Record):
    kind: str
    """One of merge, alias, unit and junk."""
    summary: str
    evidence: str
    listings: int
    """Those that it would affect."""
    turtle: str
    """With IRIs relative to the graph's base."""
    about: list[Name] = field(repr=False)
    """What it changes, and then what that is merged into."""


def triple(subject: Name, predicate: str, value: Name | str | bool) -> str:
    if isinstance(value, tuple):
        return f"<{iri('', *subject)}> {predicate} <{iri('', *value)}> ."
    return f"<{iri('', *subject)}> {predicate} {'true' if value is True else Literal(value)} ."


def quoted(label: str) -> str:
    return f'"{label}"' if len(label) <= LONGEST_QUOTE else f'"{label[:LONGEST_QUOTE]}…"'
