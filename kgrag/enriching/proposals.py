"""What the graph would add to each listing of a file."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import tee

from kgrag.answers import Extraction, Fact, Failure, Record
from kgrag.api import Graph
from kgrag.errors import BadRow
from kgrag.graph.model import Nodes
from kgrag.inventory.layouts.layout import CATEGORY, Layout
from kgrag.inventory.listings import DEFAULT_CATEGORY, Listing
from kgrag.ontology.iris import name_key
from kgrag.tasks.subject import aspect_named
from kgrag.text.keys import key
from kgrag.text.tokens import tokenize


@dataclass(frozen=True, kw_only=True)
class Addition(Record):
    """One value for one empty cell."""

    aspect: str
    value: str
    confidence: float = 1
    evidence: str = ""


@dataclass
class Proposer:
    graph: Graph
    layout: Layout
    min_confidence: float
    skip: Callable[[BadRow], None]
    _columns: dict[tuple[str, int], dict[int | None, str]] = field(default_factory=dict)

    def additions(self, listings: Iterable[Listing]) -> Iterator[tuple[Listing, list[Addition]]]:
        """The surest first."""
        placed, asked = tee((listing, *self._category(listing)) for listing in listings)
        rows = (
            {"title": listing.title, "category": category, "known": listing.aspects}
            for listing, category, _ in asked
        )
        answers = self.graph.stream("extract", rows, min_confidence=self.min_confidence)
        for answer, (listing, category, typed) in zip(answers, placed, strict=True):
            if isinstance(answer, Failure):
                self.skip(BadRow(listing.source, listing.line, f"is left as it was. {answer.error}"))
                yield listing, []
            else:
                yield listing, typed + self._for_gaps(listing, answer, may_infer=bool(category))

    def _category(self, listing: Listing) -> tuple[str | None, list[Addition]]:
        """The category to answer in, if one is sure, and the addition for a listing that names none."""
        catalogue = self.graph.catalogue
        entries = catalogue.manifest.categories
        if listing.category != DEFAULT_CATEGORY:
            return listing.category, []
        if len(entries) == 1:
            return entries[0].label, []
        default = next(
            (at for at, entry in enumerate(entries) if entry.key == name_key(DEFAULT_CATEGORY)), None
        )
        text = " ".join([listing.title, *(value for values in listing.aspects.values() for value in values)])
        guess = catalogue.router.guess(tokenize(text), but=default)
        if guess and guess.confidence >= self.min_confidence:
            label = entries[guess.category].label
            evidence = f'{guess.listings} of {guess.of} listings with "{guess.word}" have this type'
            return label, [
                Addition(
                    aspect=CATEGORY, value=label, confidence=round(guess.confidence, 3), evidence=evidence
                )
            ]
        return None if default is None else DEFAULT_CATEGORY, []

    def _for_gaps(self, listing: Listing, answer: Extraction, may_infer: bool) -> list[Addition]:
        """A sure fact that sellers seldom give is added only where the file has a place for it."""
        if answer.category is None:
            return []
        nodes = self.graph.catalogue.named(answer.category).nodes
        columns = self._columns_of(nodes)
        given = {aspect_named(name, nodes) for name in listing.aspects} - {None}
        given_keys = set(map(key, listing.aspects))

        def fits(fact: Fact, aspect: int | None) -> bool:
            name = key(columns.get(aspect, fact.aspect))
            if aspect in given or name in given_keys:
                return False
            # Which variants a product comes in is the seller's to say.
            is_inferable = may_infer and name not in self.layout.varying
            return bool(fact.span) or (
                is_inferable and (answer.lists(fact) or aspect in columns or name in listing.blanks)
            )

        facts = ((fact, nodes.find_aspect(fact.aspect)) for fact in answer.facts)
        additions = [
            Addition(
                aspect=columns.get(aspect, fact.aspect),
                value=fact.value,
                confidence=fact.confidence,
                evidence=fact.evidence,
            )
            for fact, aspect in facts
            if fits(fact, aspect)
        ]
        return sorted(additions, key=lambda addition: -addition.confidence)

    def _columns_of(self, nodes: Nodes) -> dict[int | None, str]:
        """The file's own name for each aspect that it has a column for."""
        state = nodes.category_key, len(self.layout.seen)
        if state not in self._columns:
            found = {aspect_named(name, nodes): name for name in reversed(self.layout.seen.values()) if name}
            self._columns[state] = {aspect: name for aspect, name in found.items() if aspect is not None}
        return self._columns[state]
