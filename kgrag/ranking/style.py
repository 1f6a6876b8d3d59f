"""How a title is typed: its capitals, punctuation and ending. It tells sellers apart, and so their habits."""

import re
from array import array
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from string import ascii_lowercase, ascii_uppercase, digits
from zlib import crc32

import numpy as np

from kgrag.arrays import Sparse, incidence, rows_of, with_data

BUCKETS = 1 << 16
_CLASSES = str.maketrans(ascii_lowercase + ascii_uppercase + digits, "a" * 26 + "A" * 26 + "9" * 10)
_RUNS = re.compile(r"(.)\1+")


def style_vectors(titles: Sequence[str]) -> Sparse:
    """Title by hashed trait. Each row has length one."""
    has = incidence(list(map(_buckets, titles)), BUCKETS)
    return with_data(has, (np.diff(has.indptr)[rows_of(has)] ** -0.5).astype(np.float32))


@lru_cache(maxsize=1 << 14)  # training meets each title once in every fold
def _buckets(title: str) -> Sequence[int]:
    return array("H", [crc32(trait.encode(errors="replace")) % BUCKETS for trait in _traits(title)])


def _traits(title: str) -> list[str]:
    words = title.split()
    shapes = [*map(_shape, words), ""]
    pairs = [f"{one} {other}" for one, other in pairwise(shapes)]
    return [*words, *pairs, f"length {len(words)}", f"last {words[-1:]}", f"ending {shapes[-4:]}"]


@lru_cache(maxsize=1 << 16)
def _shape(word: str) -> str:
    return _RUNS.sub(r"\1\1", word.translate(_CLASSES))
