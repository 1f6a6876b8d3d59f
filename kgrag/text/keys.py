"""The identity of a name: spellings with one key are one category, aspect or value."""

import unicodedata
from functools import lru_cache

import regex

from kgrag.text.tokens import Tokens, tokenize

_MEANINGFUL = regex.compile(r"[[\p{S}#%]--[™®©`´^|�]]", regex.V1)
_BETWEEN_DIGITS = {".": ".", ",": ".", "/": "/", ":": ":"}


@lru_cache(maxsize=1 << 16)
def key(name: str) -> str:
    """A name without its case, accents, spacing, idle punctuation and unit notation.

    Whatever tells two things apart stays: "S23+" is not "S23", nor "1/2" "1.2", nor "-2" "2".
    """
    tokens = tokenize(without_point_zero(tidy(name)))
    if not tokens.words:
        return "".join(_MEANINGFUL.findall(name))
    words = [*tokens.words, ""]
    return "".join(_kept_of_gap(tokens, index) + word for index, word in enumerate(words))


def tidy(name: str) -> str:
    """A name as it is shown: on one line, with single spaces."""
    return " ".join(unicodedata.normalize("NFC", name).split())


def without_point_zero(name: str) -> str:
    """Spreadsheets and data frames write a size of 9 as "9.0"."""
    return name[:-2] if name.endswith(".0") and name[:-2].isdecimal() else name


def _kept_of_gap(tokens: Tokens, index: int) -> str:
    gap = tokens.gap(index)
    if not gap:
        return ""
    symbols = "".join(_MEANINGFUL.findall(gap))
    if index == len(tokens):
        return symbols + ("-" if gap == "-" else "")
    if not tokens.words[index].isdigit():
        return symbols
    if index == 0:
        return symbols + (gap if gap in ("-", ".", "-.") else "")
    if tokens.words[index - 1].isdigit():
        return symbols or ("-" if gap in (", ", ". ") else _BETWEEN_DIGITS.get(gap.strip(), "-"))
    return symbols
