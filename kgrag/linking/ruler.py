"""The exact matcher: spaCy's EntityRuler, with one pattern for each form."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from threading import Lock
from typing import Any

UNKNOWN = "?"


class Ruler:
    """Finds every occurrence of every form, overlaps included."""

    def __init__(self, forms: Sequence[str]) -> None:
        from spacy.language import Language
        from spacy.pipeline import EntityRuler
        from spacy.tokens import Doc

        nlp: Any = Language(create_tokenizer=lambda nlp: lambda form: Doc(nlp.vocab, words=form.split()))
        nlp.vocab.lex_attr_getters = {}  # only the text of a word is matched
        self._make_doc: Callable[[list[str]], Any] = lambda words: Doc(nlp.vocab, words=words)
        self._ruler: Any = EntityRuler(nlp)
        self._lock = Lock()
        # A pattern is added when its first word is first seen, so one answer does not wait for them all.
        self._waiting: dict[str, list[str]] = defaultdict(list)
        for form in forms:
            self._waiting[form.partition(" ")[0]].append(form)
        self._words = frozenset(" ".join(forms).split())

    def match(self, words: Sequence[str]) -> list[tuple[int, int]]:
        """The start and stop of each run of words that is a form."""
        # Other words become one filler, or spaCy's vocabulary would grow with every input.
        known = [word if word in self._words else UNKNOWN for word in words]
        with self._lock:
            due = [form for word in known for form in self._waiting.pop(word, ())]
            if due:
                self._ruler.add_patterns([{"label": "VALUE", "pattern": form} for form in due])
            if not len(self._ruler.phrase_matcher):
                return []
            return [(start, stop) for _, start, stop in self._ruler.phrase_matcher(self._make_doc(known))]
