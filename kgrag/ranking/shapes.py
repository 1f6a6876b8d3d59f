"""Describes each word of a title by its look and its place, for the tagger."""

import re
from functools import lru_cache
from zlib import crc32

import numpy as np

from kgrag.arrays import Ints
from kgrag.text.tokens import Tokens
from kgrag.text.units import UNITS

_RUNS = re.compile(r"(.)\1+")
_MIX = 0x100000001B3
_WORD, _SHAPE, _PREFIX, _SUFFIX, _GAP, _PLACE, _FROM_END, _CLAUSE = range(8)
_CLAUSE_MARKS = re.compile(r"[,(|\[:;]| [-–] ")

# A feature joins these attributes of the words at these offsets. A word's gap is the one before it.
_TEMPLATES: list[list[tuple[int, int]]] = [
    [],
    [(_WORD, 0)],
    [(_WORD, -1)],
    [(_WORD, 1)],
    [(_WORD, -2)],
    [(_WORD, 2)],
    [(_WORD, -1), (_WORD, 0)],
    [(_WORD, 0), (_WORD, 1)],
    [(_SHAPE, 0)],
    [(_SHAPE, -1), (_GAP, 0), (_SHAPE, 0)],
    [(_SHAPE, 0), (_GAP, 1), (_SHAPE, 1)],
    [(_SHAPE, 0), (_WORD, 1)],
    [(_WORD, -1), (_SHAPE, 0)],
    [(_PREFIX, 0)],
    [(_SUFFIX, 0)],
    [(_GAP, 0)],
    [(_GAP, 1)],
    [(_PLACE, 0)],
    [(_FROM_END, 0)],
    [(_CLAUSE, 0)],
]
_MARGIN = 2


def word_features(titles: list[Tokens]) -> Ints:
    """Word by template: a hash of each feature. The titles are laid end to end."""
    margin = [(0,) * 8] * _MARGIN
    rows: list[tuple[int, ...]] = [*margin]
    places: list[int] = []
    for title in titles:
        places.extend(range(len(rows), len(rows) + len(title)))
        rows.extend(_attributes(title))
        rows.extend(margin)
    table, at = np.array(rows, np.int64), np.array(places, np.intp)
    around = {offset: table[at + offset] for offset in range(-_MARGIN, _MARGIN + 1)}
    features = np.empty((len(at), len(_TEMPLATES)), np.int64)
    for number, template in enumerate(_TEMPLATES):
        code = np.full(len(at), number + 1, np.int64)
        for attribute, offset in template:
            code = code * _MIX ^ around[offset][:, attribute]
        features[:, number] = code
    return features


def within(features: Ints, category_key: str) -> Ints:
    """The same features, as ones that hold in a single category."""
    return features * _MIX ^ _hash(category_key)


def _attributes(title: Tokens) -> list[tuple[int, ...]]:
    rows, clause = [], 0
    for at, word in enumerate(title.words):
        gap, breaks = _gap(title.gap(at))
        clause += breaks
        typed = title.text[title.starts[at] : title.ends[at]]
        rows.append((*_look(word, typed), gap, min(at, 8) + 1, min(len(title) - at, 6), min(clause, 4) + 1))
    return rows


@lru_cache(maxsize=1 << 16)
def _look(word: str, typed: str) -> tuple[int, ...]:
    if word.isdigit():
        shape = "9" * min(len(word), 8)
    elif word in UNITS and len(word) > 1:
        shape = "unit"
    else:
        shape = _RUNS.sub(r"\1\1", "".join("A" if letter.isupper() else "a" for letter in typed))
    return _hash(word), _hash(shape), _hash(word[:4]), _hash(word[-3:])


@lru_cache(maxsize=1 << 10)
def _gap(gap: str) -> tuple[int, bool]:
    return _hash(gap[:3]), bool(_CLAUSE_MARKS.search(gap))


def _hash(text: str) -> int:
    return crc32(text.encode(errors="replace")) + 1
