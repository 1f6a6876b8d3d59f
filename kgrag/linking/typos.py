"""Mends slips in longer names. A word that touches a digit is a model number, and is left alone."""

from collections import defaultdict
from functools import cached_property

from rapidfuzz import process
from rapidfuzz.distance import OSA

from kgrag.linking.lexicon import Lexicon
from kgrag.text.tokens import Tokens

SHORTEST = 6
TWO_SLIPS_FROM = 10


class Speller:
    """Knows the words of a category's values."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon

    @cached_property
    def _names(self) -> set[str]:
        return set(" ".join(self._lexicon.forms).split())

    @cached_property
    def _by_initial(self) -> dict[str, list[str]]:
        """The words that a slip may stand for, the commonest first."""
        counts = dict(zip(self._lexicon.words, self._lexicon.word_counts.tolist(), strict=True))
        words = (
            word for word in self._names if len(word) >= SHORTEST - 1 and word.isalpha() and counts[word]
        )
        by_initial = defaultdict(list)
        for word in sorted(words, key=lambda word: (-counts[word], word)):
            by_initial[word[0]].append(word)
        return by_initial

    def _is_right(self, word: str) -> bool:
        return self._lexicon.titles_with[self._lexicon.word_ids.get(word, -1)] > 1 or word in self._names

    def corrections(self, tokens: Tokens) -> dict[int, str]:
        """The word that was meant, for each position that has a slip."""
        return {
            at: meant
            for at, word in enumerate(tokens.words)
            if len(word) >= SHORTEST and word.isalpha() and not self._is_right(word)
            if not tokens.continues(at) and not tokens.continues(at + 1) and (meant := self._meant(word))
        }

    def _meant(self, word: str) -> str | None:
        slips = 2 if len(word) >= TWO_SLIPS_FROM else 1
        found = process.extractOne(
            word, self._by_initial.get(word[0], []), scorer=OSA.distance, score_cutoff=slips
        )
        return found[0] if found else None
