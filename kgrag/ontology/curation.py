"""All that a curator has said of one graph."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from pyoxigraph import NamedNode, RdfFormat, Triple, serialize

from kgrag.ontology.edits import Edits
from kgrag.ontology.files import ontology_files, read_triples
from kgrag.ontology.iris import PREFIXES
from kgrag.ontology.statements import names_of, statements_in, with_skos_labels
from kgrag.ontology.word_lists import Entries, entries_in


class Curation:
    """`conflicts` has the merges that contradict each other."""

    def __init__(self, triples: Iterable[Triple], base: str) -> None:
        self.triples, self.base = sorted(set(triples), key=str), base
        labelled = with_skos_labels(self.triples)
        self.names = names_of(labelled, base)
        self.conflicts: list[str] = []
        self.said = list(statements_in(labelled, self.names))
        self.edits = Edits.of(self.said, self.conflicts)

    @classmethod
    def read(cls, path: Path, base: str) -> "Curation":
        return cls((triple for file in ontology_files(path) for triple in read_triples(file, base)), base)

    def write(self, file: Path) -> None:
        serialize(self.triples, file, RdfFormat.TURTLE, prefixes=PREFIXES)

    def under(self, base: str) -> "Curation":
        """The same curation, for a graph with another base IRI."""

        def moved(term: object) -> object:
            is_own = isinstance(term, NamedNode) and term.value.startswith(self.base)
            return NamedNode(base + term.value.removeprefix(self.base)) if is_own else term  # type: ignore[attr-defined]

        return Curation((Triple(*map(moved, triple)) for triple in self.triples), base)  # type: ignore[arg-type]

    @cached_property
    def entries(self) -> Entries:
        """What it adds to the word lists."""
        return entries_in(self.triples)
