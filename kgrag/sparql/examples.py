"""The explained queries in queries/examples/."""

from dataclasses import dataclass

from kgrag.answers import Record
from kgrag.errors import unknown_name
from kgrag.resources import resource


@dataclass(frozen=True, kw_only=True)
class Example(Record):
    name: str
    question: str
    """The first line of the comment that opens the query."""
    query: str


def examples() -> list[Example]:
    found = []
    for path in sorted(resource("queries", "examples").glob("*.rq")):
        query = path.read_text(encoding="utf-8")
        found.append(Example(name=path.stem, question=query.splitlines()[0].lstrip("# "), query=query))
    return found


def example(name: str) -> Example:
    by_name = {shipped.name: shipped for shipped in examples()}
    if name not in by_name:
        raise unknown_name("kgrag", "example query", name, by_name)
    return by_name[name]
