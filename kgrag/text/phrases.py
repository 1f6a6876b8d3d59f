"""Short lists of cue phrases, such as "compatible with". Graph values are matched in `linking`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from kgrag.text.tokens import Tokens, tokenize


class Phrases:
    """Finds any of a few phrases in a text."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self._by_first_word: dict[str, list[list[str]]] = defaultdict(list)
        for words in (tokenize(phrase).words for phrase in phrases):
            if words:
                self._by_first_word[words[0]].append(words)

    def find(self, tokens: Tokens) -> Iterator[tuple[int, int]]:
        """The start and stop of every occurrence, from left to right."""
        for start, word in enumerate(tokens.words):
            for words in self._by_first_word.get(word, ()):
                stop = start + len(words)
                if tokens.words[start:stop] == words and tokens.is_whole(start, stop):
                    yield start, stop
