"""The singular and plural of a category's name."""

from kgrag.text.keys import key
from kgrag.text.tokens import tokenize


def name_words(name: str) -> frozenset[str]:
    """The words of a name in both numbers. Some are no real word, which does no harm."""
    forms = set()
    for word in tokenize(name).words:
        forms.add(word)
        if len(word) > 3 and word.endswith("s"):
            forms |= {
                word[:-1],
                word.removesuffix("es"),
                word.removesuffix("ies") + "y",
                word.removesuffix("ves") + "fe",
            }
        elif len(word) > 2:
            forms |= {word + "s", word + "es", word.removesuffix("y") + "ies"}
    return frozenset(forms)


def same_name(one: str, other: str) -> bool:
    """Whether two names differ only in spelling or number."""
    words = tokenize(one).words
    return key(one) == key(other) or (
        len(words) == len(tokenize(other)) and name_words(other).issuperset(words)
    )
