"""Maps what sellers wrote onto aspect values. The listings stay as they were, so this can be redone."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from kgrag.ontology.curation import Curation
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
    """Which values each cell stands for, and how names and values were spelled."""

    meanings: list[tuple[Cell, tuple[str, str]]] = field(default_factory=list)
    aspect_spellings: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    value_spellings: dict[tuple[str, str], Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    @cached_property
    def values(self) -> list[tuple[str, str]]:
        """Every value, in the order that numbers them."""
        return sorted(self.value_spellings)


def clean(cells: Iterable[Cell], curation: Curation) -> Cleaned:
    """Merge spellings, split lists and drop placeholders. A value is its aspect's key and its own."""
    by_aspect: dict[str, list[Cell]] = defaultdict(list)
    for cell in cells:
        by_aspect[key(cell.name) or cell.name].append(cell)
    cleaned = Cleaned()
    for aspect, own in by_aspect.items():
        for cell, spelling in _split_lists(own):
            if not curation.is_placeholder(spelling):
                value = (aspect, key(spelling))
                cleaned.meanings.append((cell, value))
                cleaned.aspect_spellings[aspect][tidy(cell.name)] += cell.listings
                cleaned.value_spellings[value][spelling] += cell.listings
    return cleaned


def commonest_first(spellings: Counter[str]) -> list[str]:
    """Spellings by their listings. A tie goes to mixed case, then to the alphabet."""
    return sorted(spellings, key=lambda text: (-spellings[text], text.islower(), text.isupper(), text))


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
