"""Mends slips in longer names. A word that touches a digit is a model number, and is left alone."""

from collections import defaultdict

from rapidfuzz import process
from rapidfuzz.distance import OSA

from kgrag.linking.lexicon import Lexicon
from kgrag.text.tokens import Tokens

SHORTEST = 6
TWO_SLIPS_FROM = 10


class Speller:
    """Knows the words of a category's values."""

    def __init__(self, lexicon: Lexicon) -> None:
        counts = dict(zip(lexicon.words, lexicon.word_counts.tolist(), strict=True))
        names = set(" ".join(lexicon.forms).split())
        self._right = names | {word for word, count in counts.items() if count > 1}
        self._by_initial: dict[str, list[str]] = defaultdict(list)
        for word in sorted(names, key=lambda word: (-counts[word], word)):
            if len(word) >= SHORTEST - 1 and word.isalpha() and counts[word]:
                self._by_initial[word[0]].append(word)

    def corrections(self, tokens: Tokens) -> dict[int, str]:
        """The word that was meant, for each position that has a slip."""
        return {
            at: meant
            for at, word in enumerate(tokens.words)
            if len(word) >= SHORTEST and word not in self._right and word.isalpha()
            if not tokens.continues(at) and not tokens.continues(at + 1) and (meant := self._meant(word))
        }

    def _meant(self, word: str) -> str | None:
        slips = 2 if len(word) >= TWO_SLIPS_FROM else 1
        found = process.extractOne(
            word, self._by_initial.get(word[0], []), scorer=OSA.distance, score_cutoff=slips
        )
        return found[0] if found else None
