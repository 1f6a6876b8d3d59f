"""Maps what sellers wrote onto aspect values. The listings stay as they were, so this can be redone."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from kgrag.inventory.shelves import numbered
from kgrag.ontology.edits import Edits
from kgrag.ontology.iris import name_key
from kgrag.ontology.statements import VALUE, Name
from kgrag.ontology.word_lists import WordLists, word_lists
from kgrag.text.keys import key, tidy

LONGEST_LIST_ITEM = 60
_LIST_COMMA = re.compile(r", (?![^()]*\))")  # not inside brackets


@dataclass(frozen=True)
class Cell:
    """An aspect name and a value exactly as written, with the number of listings that have them."""

    name: str
    value: str
    listings: int


@dataclass
class Cleaned:
    """Which values each cell stands for, and how aspects and values were spelled."""

    edits: Edits
    meanings: list[tuple[Cell, Name]] = field(default_factory=list)
    left_out: set[tuple[str, str]] = field(default_factory=set)
    """The aspect's key and the spelling of each value that the curator has ignored or not allowed."""
    spellings: dict[Name, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    @cached_property
    def values(self) -> list[Name]:
        """Every value, in the order that numbers them."""
        return sorted(name for name in self.spellings if len(name) == VALUE)

    def labels(self, name: Name) -> list[str]:
        """The curator's label, then the name's own spellings by their listings, then those merged into it.

        A tie goes to mixed case, and then to the alphabet.
        """
        counts = self.spellings[name]
        is_merged = {text: name_key(text) != name[-1] for text in counts} if len(counts) > 1 else {}
        spelled = sorted(counts, key=lambda t: (is_merged.get(t), -counts[t], t.islower(), t.isupper(), t))
        return list(dict.fromkeys([self.edits.labels.get(name) or next(iter(spelled), name[-1]), *spelled]))


def clean(cells: Iterable[Cell], category: str, edits: Edits, lists: WordLists) -> Cleaned:
    """Merge spellings, split lists, drop placeholders, and do as the curator says."""
    by_aspect: dict[Name, list[Cell]] = defaultdict(list)
    for cell in cells:
        by_aspect[edits.resolve((category, name_key(cell.name) or cell.name))].append(cell)
    cleaned = Cleaned(edits)
    for aspect, its_cells in by_aspect.items():
        for cell, spelling in _split_lists(its_cells):
            value = edits.resolve((*aspect, name_key(spelling)))
            if value not in edits.declared and lists.is_placeholder(spelling):
                continue
            if not edits.admits(value):
                cleaned.left_out.update([(aspect[-1], spelling)] if edits.admits(aspect) else [])
            else:
                cleaned.meanings.append((cell, value))
                cleaned.spellings[aspect][tidy(cell.name)] += cell.listings
                cleaned.spellings[value][edits.with_unit(aspect, spelling)] += cell.listings
                cleaned.spellings[value][spelling] += 0  # a bare number still links
    for value, spelling in edits.declared.items():
        cleaned.spellings[value][edits.with_unit(value[:-1], spelling)] += 0
    return cleaned


def names_given(shelf: Path, category: str) -> set[Name]:
    """The aspects and values that a shelf's listings give, before any curation."""
    pairs = {
        (cell["name"], cell["value"])
        for batch in numbered([shelf], ["aspects"])
        for cell in batch["aspects"].flatten().to_pylist()
    }
    return set(clean((Cell(*pair, 1) for pair in pairs), category, Edits(), word_lists()).spellings)


def _split_lists(cells: list[Cell]) -> Iterator[tuple[Cell, str]]:
    """Each item of each cell of one aspect.

    "Lens, Memory Card" is a list and "Korea, Republic of" is not. They differ in that the items of
    a list turn up elsewhere: alone, or in two other lists.
    """
    parted = [(cell, _parts(tidy(cell.value))) for cell in cells]
    sightings: Counter[str] = Counter()
    for keys in {tuple(map(key, parts)) for _, parts in parted}:
        sightings.update(dict.fromkeys(keys, 2 if len(keys) == 1 else 1))
    for cell, parts in parted:
        is_list = sum(sightings[key(part)] > 2 for part in parts) >= 2
        for item in parts if is_list else [tidy(cell.value)]:
            yield cell, item


def _parts(value: str) -> list[str]:
    if value.count(", ") > 200:  # prose, on which the search for brackets would also be slow
        return [value]
    parts = _LIST_COMMA.split(value)
    return parts if max(map(len, parts)) <= LONGEST_LIST_ITEM else [value]
