"""Splits text into normalised words that still point into the original.

Patterns and inputs both pass through here, so `6.1"`, "6.1-inch" and "6,1 in" are all `6 1 in`.
"""

import unicodedata
from dataclasses import dataclass
from functools import lru_cache

import regex

from kgrag.text.units import PLAIN_UNITS, UNITS

_TOKEN = regex.compile(
    r"""
      (?<![\d.,]) [1-9]\d{0,2} (?:,\d{3})+ (?![\d,])     # a number with thousands separators
    | \d+
    | [\p{Han}\p{Hiragana}\p{Katakana}] \p{M}*           # written without spaces, so one by one
    | [[\p{L}\p{M}]--[\p{Han}\p{Hiragana}\p{Katakana}]]+ (?:['’][sS]\b)?
    | \p{N}
    | (?<=\d) (?:["”″]|''|\ ["”″](?!\w))                 # the inch mark
    | (?<=\w) \++ (?![\w+])                              # the plus of "S23+", not of "8+256"
    """,
    regex.VERBOSE | regex.V1,
)
_LATIN_ACCENT = regex.compile(r"(?<=[a-z])\p{M}+|['’,]")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}ー]")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_INCH_MARKS = ('"', "”", "″", "''")


@dataclass(frozen=True, slots=True)
class Tokens:
    """The words of a text, each with its place in it."""

    text: str
    words: list[str]
    starts: list[int]
    ends: list[int]

    def __len__(self) -> int:
        return len(self.words)

    def span(self, start: int, stop: int) -> tuple[int, int]:
        """The characters that the words from `start` up to `stop` cover."""
        return self.starts[start], self.ends[stop - 1]

    def quote(self, start: int, stop: int) -> str:
        """Those words as they were typed."""
        return self.text[self.starts[start] : self.ends[stop - 1]]

    def gap(self, index: int) -> str:
        """What stands between a word and the one before it. The last gap follows the last word."""
        start = self.ends[index - 1] if index else 0
        return self.text[start : self.starts[index] if index < len(self.words) else None]

    def continues(self, index: int) -> bool:
        """Whether a word is the tail of the one before it, like the digits of "D3100" or "6.1"."""
        if not 0 < index < len(self.words):
            return False
        before, word, gap = self.words[index - 1], self.words[index], self.gap(index)
        if gap:
            is_initials = gap == "&" and min(len(before), len(word)) == 1  # the "M" of "H&M" is no size
            return is_initials or (gap in (".", ",") and before.isdigit() and word.isdigit())
        return (before.isascii() and word.isascii()) or not _UNSPACED.search(before + word)

    def can_part(self, index: int) -> bool:
        """Whether a value can end before this word. A number may part from its unit."""
        return not self.continues(index) or (
            self.words[index] in PLAIN_UNITS and not self.continues(index + 1)
        )

    def is_whole(self, start: int, stop: int) -> bool:
        """Whether these words cut nothing in two."""
        return not self.continues(start) and self.can_part(stop)


def tokenize(text: str) -> Tokens:
    """Fold case, accents and unit notation, and part letters from digits."""
    words: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    for match in _TOKEN.finditer(text):
        word = fold(match[0])
        if words and word in UNITS and words[-1].isdigit():
            word = UNITS[word]
            if _ends_in_point_zero(text, words, starts):
                del words[-1], starts[-1], ends[-2]
        words.append(word)
        starts.append(match.start())
        ends.append(match.end())
    return Tokens(text, words, starts, ends)


@lru_cache(maxsize=1 << 16)
def fold(word: str) -> str:
    """A word without its case and, in the Latin alphabet, its accents."""
    if word.endswith(_INCH_MARKS):
        return "in"
    bare = _LATIN_ACCENT.sub("", unicodedata.normalize("NFKD", word).casefold().translate(_PLAIN_LETTERS))
    return unicodedata.normalize("NFC", bare).replace(" ", "") or word


def _ends_in_point_zero(text: str, words: list[str], starts: list[int]) -> bool:
    """Whether the last number is like "16.0", or "16 0" once a site has stripped the punctuation."""
    return len(words) > 1 and words[-1] == "0" and words[-2].isdigit() and text[starts[-1] - 1] in "., "
